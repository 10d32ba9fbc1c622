"""The native `VecEnv` beside Stable-Baselines3's own `DummyVecEnv` over our single game."""

import gymnasium
import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import DummyVecEnv

import themind
from env_support import IDS, through_read_only_buffers
from support import random_ticks
from themind.sb3 import SB3VecEnv
from themind_agents import legal_actions


class OneSeat(gymnasium.Env):
    """A seat with a copy of the game to itself. It is told what the whole table does."""

    def __init__(self, seat, decisions, **config):
        self.game = (themind.decision_env if decisions else themind.parallel_env)(**config)
        self.agent, self.render_mode = f"player_{seat}", self.game.render_mode
        self.observation_space = self.game.observation_space(self.agent)
        self.action_space = self.game.action_space(self.agent)

    def reset(self, seed=None, options=None):
        return [part[self.agent] for part in self.game.reset(options=options)]

    def step(self, _):
        step = self.game.step(dict(zip(self.game.agents, self.table, strict=True)))
        return [part[self.agent] for part in step]

    def action_masks(self):
        return self.game.action_mask(int(self.agent[-1]))

    def render(self):
        return self.game.render()


def reference_for(games, seed, **config):
    seats = [OneSeat(at % 2, **config) for at in range(2 * games)]
    for seat, stream in zip(seats, np.random.PCG64(seed).random_raw(games).repeat(2), strict=True):
        seat.game.reset(seed=0)
        seat.game.tables.games["games"]["state"] = stream  # as one seed deals a batch
    return DummyVecEnv([lambda seat=seat: seat for seat in seats])


@pytest.mark.parametrize(("decisions", "copy"), [(False, True), (True, True), (False, False)])
def test_every_step_is_that_of_dummy_vec_env(decisions, copy):
    config = {"decisions": decisions, "max_events": 4, "patience": 9, "render_mode": "rgb_array"}
    native, reference = envs = SB3VecEnv(3, copy=copy, **config), reference_for(3, 7, **config)
    native.seed(7)
    for env in envs:
        env.set_options([{"level": 3}] * 2 + [{}] * 2 + [{"lives": 1, "stars": 0}] * 2)
    np.testing.assert_equal(native.reset(), reference.reset())
    rng, endings = np.random.default_rng(0), set()
    for _ in range(50):
        np.testing.assert_equal(native.reset_infos, reference.reset_infos)
        np.testing.assert_equal(*(env.env_method("action_masks", indices=[5, 0]) for env in envs))
        actions = random_ticks(rng, 6)
        if decisions:
            actions = np.stack([actions, rng.integers(10, size=6)], axis=1)
        for at, seat in enumerate(reference.envs):
            seat.table = actions[at - at % 2 :][:2]
        (*ours, infos), (*theirs, expected) = native.step(actions), reference.step(actions)
        np.testing.assert_equal(ours, theirs)
        for info, full, done in zip(infos, expected, ours[2], strict=True):
            del full["action_mask"]
            np.testing.assert_equal(info, full if done else {})
            endings.add(info.get("TimeLimit.truncated"))
    assert endings == {None, False, True}
    np.testing.assert_equal(native.render(), reference.render())


@pytest.mark.parametrize("copy", [True, False])
def test_a_step_neither_changes_the_last_observations_nor_repeats_a_wrappers_note(copy):
    env = SB3VecEnv(2, copy=copy)
    env.reset()
    seen, _, _, infos = env.step(np.zeros(4, int))
    infos[1]["note"], kept = "a wrapper's", seen.copy()
    assert env.step(np.zeros(4, int))[3] == [{}] * 4
    np.testing.assert_equal(seen, kept)


def test_infos_are_new_objects_by_default():
    env = SB3VecEnv(2)
    env.reset()
    infos = [info for _ in range(2) for info in env.step(np.zeros(4, int))[3]]
    assert len(set(map(id, infos))) == 8


def test_reset_infos_follow_a_change_of_settings():
    env = SB3VecEnv(1, max_cycles=1)
    env.reset()
    for level in (1, 5):
        env.batch.change(first_level=level)
        env.step(np.zeros(2, int))
        assert [info["level"] for info in env.reset_infos] == [level] * 2


def test_attributes_and_methods_are_per_seat():
    for env in (SB3VecEnv(2), reference_for(2, 0, decisions=False)):
        env.set_attr("note", "all")
        env.set_attr("note", "one", indices=2)
        assert env.get_attr("note") == ["all", "all", "one", "all"]
        assert env.env_method("get_wrapper_attr", "note", indices=[2]) == ["one"]
        assert env.env_method("close", indices=0) == [None]
        assert env.has_attr("action_masks") and not env.has_attr("nothing")


def test_what_one_seat_cannot_do_alone_is_refused():
    env = SB3VecEnv(2)
    env.set_options([{"level": 2}, {"level": 3}, {}, {}])
    with pytest.raises(ValueError, match="game 0 were given different options"):
        env.reset()
    with pytest.raises(ValueError, match="share their games"):
        env.env_method("reset", indices=0)


def test_options_from_a_config_library_reach_every_game():
    env = SB3VecEnv(2)
    env.set_options(pytest.importorskip("omegaconf").OmegaConf.create({"level": 4}))
    assert [themind.decode(seen).level for seen in env.reset()] == [4] * 4


def test_a_copy_on_read_only_buffers_plays_on():
    env = SB3VecEnv(2)
    env.reset()
    twin = through_read_only_buffers(env)
    np.testing.assert_equal(twin.step([1, 0, 2, 0]), env.step([1, 0, 2, 0]))
    np.testing.assert_equal(twin.action_masks(), env.action_masks())


@pytest.mark.parametrize("name", IDS)
@pytest.mark.parametrize("make", [gymnasium.make, make_vec_env])
def test_maskable_ppo_takes_the_gymnasium_ids(name, make):
    check_env(gymnasium.make(name))
    game = {"max_signals": 0}
    env = make(name, **game) if make is gymnasium.make else make(name, 2, env_kwargs=game)
    model = MaskablePPO("MlpPolicy", env, n_steps=32, batch_size=32, n_epochs=1, seed=0).learn(32)
    buffer = model.rollout_buffer
    legal = legal_actions(buffer.observations)
    assert legal[np.arange(len(legal)), buffer.actions[:, 0].astype(int)].all() and not legal.all()
