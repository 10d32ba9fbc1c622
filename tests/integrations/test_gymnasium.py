import copy

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode

import themind_agents
from support import random_ticks

IDS = ["themind/TheMind-v0", "themind/TheMindDecisions-v0"]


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


@pytest.mark.parametrize("mask_in_observation", [False, True])
def test_the_vector_env_plays_the_single_game_and_keeps_its_ending(mask_in_observation):
    config = {"max_cycles": 25, "mask_in_observation": mask_in_observation}
    vector, single = gymnasium.make_vec(IDS[0], 5, **config), gymnasium.make(IDS[0], **config)
    assert vector.metadata["autoreset_mode"] is AutoresetMode.SAME_STEP
    vector.reset(seed=2), single.reset(seed=2)
    rng, over = np.random.default_rng(0), False
    while not over:
        actions = random_ticks(rng, 5)
        observations, *outcome, infos = vector.step(actions)
        seen, *expected, info = single.step(actions[0])
        assert vector.observation_space.contains(observations)
        assert [part[0] for part in outcome] == expected
        over = any(expected[1:])
    assert infos["_final_obs"][0] and infos["final_info"]["mistakes"][0] == info["mistakes"]
    np.testing.assert_equal(infos["final_obs"][0], seen)
