import copy

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import themind
import themind_agents
from env_support import IDS, Always, through_read_only_buffers
from themind_agents import Pool


@pytest.mark.parametrize("name", IDS)
@pytest.mark.parametrize("mask_in_observation", [False, True])
def test_check_env(name, mask_in_observation):
    env = gymnasium.make(
        name, players=3, partners=["expert", "strangers"], mask_in_observation=mask_in_observation
    )
    check_env(env.unwrapped)


def test_a_counter_beside_a_counter_wins_with_perfect_clocks():
    env = gymnasium.make(IDS[0], clock="perfect", last_level=3)
    agent, (observation, _), total, over = (
        themind_agents.load("counter"),
        env.reset(seed=0),
        0,
        False,
    )
    while not over:
        observation, reward, over, _, info = env.step(agent.act(observation))
        total += reward
    assert (info["levels_cleared"], total) == (6, pytest.approx(6))


def test_a_copy_keeps_the_partners_memory_and_a_bad_action_spoils_nothing():
    env = gymnasium.make(IDS[1], partners="expert", practice=True).unwrapped
    env.reset(seed=0)
    for _ in range(20):
        twin = copy.deepcopy(env)
        with pytest.raises(ValueError, match="action 7"):
            env.step((7, 0))
        np.testing.assert_equal(env.step((1, 30)), twin.step((1, 30)))


def native(name, **config):
    return gymnasium.make_vec(name, 1, **config)


@pytest.mark.parametrize("make", [gymnasium.make, native])
def test_a_copy_on_read_only_buffers_plays_on(make):
    env = make(IDS[0], partners="expert", seat="random", max_cycles=9).unwrapped
    env.reset(seed=0)
    twin, wait = through_read_only_buffers(env), np.zeros(env.action_space.shape, int)
    for _ in range(9):
        np.testing.assert_equal(twin.step(wait)[:4], env.step(wait)[:4])
    np.testing.assert_equal(twin.reset(), env.reset())


@pytest.mark.parametrize("make", [gymnasium.make, native])
def test_an_unknown_keyword_is_refused_as_python_would(make):
    for kind in (TypeError, ValueError):
        with pytest.raises(kind, match="keyword argument 'partner'; did you mean 'partners'"):
            make(IDS[0], partner="sync")


@pytest.mark.parametrize("make", [gymnasium.make, native])
@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"seat": 2}, "seat must be from 0 to 1"),
        ({"partners": ["sync", "sync"]}, "table of 3, but players is 2"),
        ({"seat": "random", "partners": Always(0, themind.Clock())}, "needs a fixed seat"),
    ],
)
def test_a_table_that_cannot_be_seated_is_refused(make, config, message):
    with pytest.raises(ValueError, match=message):
        make(IDS[0], **config)


@pytest.mark.parametrize(("name", "waits"), [*zip(IDS, (0, 11), strict=True)])
def test_every_mask_is_the_actions_and_then_the_waits(name, waits):
    config, expected = {"max_signals": 0, "patience": 10}, [1, 1, 0, 0] + [1] * waits
    env, vector = gymnasium.make(name, **config), gymnasium.make_vec(name, 2, **config)
    in_observation = gymnasium.make(name, mask_in_observation=True, **config)
    masks = [
        env.reset()[1]["action_mask"],
        env.get_wrapper_attr("action_masks")(),
        vector.reset()[1]["action_mask"][1],
        vector.action_masks()[1],
        in_observation.reset()[0]["action_mask"],
    ]
    assert [mask.tolist() for mask in masks] == [expected] * len(masks)
    assert {np.ravel(env.action_space.sample(masks[0]))[0] for _ in range(60)} == {0, 1}


def test_a_generator_that_is_set_decides_the_cards():
    def hand(seed):
        env = gymnasium.make(IDS[0], first_level=12)
        env.np_random = np.random.default_rng(seed)
        return env.reset()[0].tobytes()

    assert hand(1) == hand(1) != hand(2)


def test_partners_and_their_clocks_take_the_other_seats_in_order():
    slow = themind.Clock(lag=5)
    partners = pytest.importorskip("omegaconf").OmegaConf.create(["counter", "sync"])
    assert [
        p.name for p in gymnasium.make(IDS[1], players=3, partners=partners).unwrapped.partners
    ] == ["counter", "sync"]
    env = gymnasium.make(
        IDS[1], players=3, seat=1, clock="perfect", partners=[Always(90, slow), Always(3)]
    )
    seen, _ = env.reset(seed=0, options={"hands": [[30], [20], [10]]})
    assert themind.decode(seen).hand == [20]
    assert themind.decode(env.step((1, 50))[0]).last_card == 10
    assert env.unwrapped.game.settings.clocks[0] == slow


@pytest.mark.parametrize("make", [gymnasium.make, native])
def test_each_game_draws_a_seat_and_a_partner_from_the_pool(make):
    pool = Pool([Always(3), Always(7)])
    env = make(IDS[1], partners=pool, seat="random", clock="perfect")
    late, met = np.reshape([1, 50], env.action_space.shape), set()
    for game in range(40):
        seen, info = env.reset(seed=0 if game == 0 else None, options={"hands": [[1, 2], [3, 4]]})
        seat = np.ravel(info["seat"])[0]
        assert themind.decode(seen.ravel()).hand == [[1, 2], [3, 4]][seat]
        met.add((seat, round(themind.decode(env.step(late)[0].ravel()).last_felt)))
    assert met == {(0, 3), (0, 7), (1, 3), (1, 7)}
