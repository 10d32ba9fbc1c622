import copy
import hashlib
import json
import multiprocessing
import os
import pickle
import threading
import weakref

import numpy as np
import pytest
from hypothesis import given

import themind
from support import DATA, configs, random_ticks, seeds
from themind._plumbing import threads
from themind.core.records import GAME


def played(env, seed, actions):
    env.reset(seed)
    return [env.step(step[: env.games]) for step in actions]


@given(configs, seeds)
def test_a_batch_plays_the_single_game_and_keeps_its_ending(config, seed):
    batch, single = themind.BatchEnv(3, **config), themind.parallel_env(**config)
    batch.reset(seed), single.reset(seed)
    rng = np.random.default_rng(seed)
    while single.agents:
        actions = random_ticks(rng, (3, batch.players), batch.settings.actions)
        observations, rewards, terminated, truncated, info = batch.step(actions)
        step = single.step(dict(zip(single.agents, actions[0], strict=True)))
        seen = observations if single.agents else info["final_obs"]
        np.testing.assert_equal(seen[0], [*step[0].values()])
        assert (rewards[0], terminated[0], truncated[0]) == tuple(p["player_0"] for p in step[1:4])
    assert info["final_games"][0] == 0
    for key in ("won", "levels_cleared", "mistakes", "lives"):
        assert info[key][0] == step[4]["player_0"][key]
    next_game, infos = single.reset()
    np.testing.assert_equal(observations[0], [*next_game.values()])
    np.testing.assert_equal(info["action_mask"][0, 1], infos["player_1"]["action_mask"])


def test_neither_batch_size_nor_thread_count_changes_a_game():
    actions = random_ticks(np.random.default_rng(0), (80, 5000, 2))
    large = played(themind.BatchEnv(5000), 7, actions)
    np.testing.assert_equal(played(themind.BatchEnv(5000, threads=3), 7, actions), large)
    for small, full in zip(played(themind.BatchEnv(70), 7, actions), large, strict=True):
        np.testing.assert_equal(small[:4], tuple(part[:70] for part in full[:4]))
    assert sum(step[2].sum() for step in large) > 5000


def test_a_worker_that_lags_keeps_no_observations_alive():
    env = themind.BatchEnv(5000, threads=2)
    env.reset(seed=0)
    released = threading.Event()
    threads._workers(os.getpid(), 1)[0].give(released.wait)
    try:
        observations = weakref.ref(env.step(np.zeros((5000, 2), int))[0])
        assert observations() is None
    finally:
        released.set()


def test_a_win_survives_the_restart():
    env = themind.BatchEnv(2, mode="normal", last_level=1, clock="perfect")
    env.reset(seed=0, options={"hands": [[5], []]})
    _, _, terminated, _, info = env.step([[0, 0], [1, 0]])
    assert terminated.tolist() == info["won"].tolist() == [False, True]
    assert info["final_games"].tolist() == [1]
    assert themind.decode(info["final_obs"][0, 0]).top == 5


def test_returned_arrays_belong_to_the_caller():
    actions = random_ticks(np.random.default_rng(0), (30, 8, 2))
    kept = played(themind.BatchEnv(8), 0, actions)
    env = themind.BatchEnv(8)
    env.reset(0)
    for chosen, expected in zip(actions, kept, strict=True):
        step = env.step(chosen)
        np.testing.assert_equal(step, expected)
        for array in (*step[:4], *step[4].values()):
            array[...] = 1


def test_copies_step_alike_whatever_the_layout_of_the_actions():
    env, actions = themind.BatchEnv(4), np.array([[1, 0], [2, 3], [0, 0], [3, 1]])
    env.reset(seed=0)
    expected = copy.deepcopy(env).step(actions)
    frozen = np.broadcast_to(actions, (4, 2))
    for odd in (frozen, np.asfortranarray(actions), actions.astype(">i8"), actions.astype("u1")):
        np.testing.assert_equal(pickle.loads(pickle.dumps(env)).step(odd), expected)


def threaded_checksum(_=None):
    actions = random_ticks(np.random.default_rng(0), (10, 4096, 2))
    return float(played(themind.BatchEnv(4096, threads=2), 0, actions)[-1][0].sum())


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_worker_processes_after_the_parent_used_threads(method):
    expected = threaded_checksum()
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert pool.apply_async(threaded_checksum).get(timeout=120) == expected


def test_a_game_takes_under_a_kilobyte():
    assert GAME.itemsize < 1024


def trajectory(config):
    """Whole numbers are hashed. Felt times are summed, as their last bits vary by processor."""
    env = themind.BatchEnv(16, **config)
    env.reset(seed=0)
    bits, digest, felt = np.random.PCG64(0), hashlib.sha256(), 0.0
    timed = [themind.OBSERVATION.start[name] for name in ("since_card", "since_focus", "last_felt")]
    for _ in range(400):
        draws = bits.random_raw((16, env.players, 2)).astype(np.int64) % 32
        if env.decisions:
            actions = np.stack([np.maximum(draws[..., 0] % 8 - 4, 1), draws[..., 1]], axis=-1)
        else:
            actions = np.array([1] * 4 + [2, 3, 3, env.settings.actions - 1] + [0] * 24)[
                draws[..., 0]
            ]
        observations, *rest, info = env.step(actions)
        felt += observations[..., timed].sum(dtype=float)
        for array in (np.delete(observations, timed, axis=-1), *rest, info["action_mask"]):
            digest.update(np.rint(array.astype(float) * 997).astype("<i8").tobytes())
    return {"config": config, "sha256": digest.hexdigest(), "felt": round(felt, 3)}


PINNED = json.loads((DATA / f"trajectories-v{themind.ENV_VERSION}.json").read_text())


@pytest.mark.parametrize("pinned", PINNED, ids=str)
def test_results_have_not_changed_within_this_version(pinned):
    """If this fails, raise ENV_VERSION and record a new file. Never edit a released one."""
    assert trajectory(pinned["config"]) == pinned | {
        "felt": pytest.approx(pinned["felt"], rel=1e-5)
    }
