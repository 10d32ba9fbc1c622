"""An agent scores here what it scores in its author's loop, with a fresh agent in each seat."""

import pickle
import random
import threading
from functools import partial

import numpy as np
import pytest
import torch

import themind
from themind import OBSERVATION, PLAY
from themind_agents import Agent, Batched, Policy, load, load_policy
from themind_agents.team import Team
from themind_experiments.evaluation import evaluate

GAME = {"games": 40, "practice_games": 0, "mode": "normal", "last_level": 5}


def by_hand(make):
    """The author's loop: mean levels over the same 40 deals."""
    env = themind.BatchEnv(40, decisions=True, max_signals=3, mode="normal", last_level=5)
    observations, _ = env.reset(0)
    agents, levels = [[make(), make()] for _ in range(40)], {}
    while len(levels) < 40:
        tables = zip(agents, observations, strict=True)
        step = env.step([[a(o) for a, o in zip(*table, strict=True)] for table in tables])
        observations, info = step[0], step[4]
        levels = {game: info["levels_cleared"][game] for game in info["final_games"]} | levels
    return np.mean([*levels.values()])


def hurry(turns, observation):
    """Waits less with every turn that it remembers."""
    turns.append(None)
    return PLAY, round(np.expm1(2 * OBSERVATION.named(observation)["gap"]) * 2 / len(turns))


class Hurried:
    def __init__(self):
        self.turns, self.lock = [], threading.Lock()

    def __call__(self, observation):
        return hurry(self.turns, observation)

    def choose(self, observation):
        return self(observation)


class Resets(Hurried):
    act = Hurried.choose

    def reset(self):
        self.turns = []


def closure():
    turns = 0

    def act(observation):
        nonlocal turns
        turns += 1
        return hurry([None] * (turns - 1), observation)

    return act


def default_argument(observation, turns=[]):  # noqa: B006
    return hurry(turns, observation)


SHARED = Resets()


def global_agent(observation):
    return SHARED.act(observation)


def global_agent_in_inner_code(observation):
    return next(SHARED.act(seen) for seen in [observation])


def global_agent_behind_a_helper(observation, depth=1):
    return global_agent_behind_a_helper(observation, 0) if depth else global_agent(observation)


@pytest.fixture(scope="module")
def hurried_score():
    return by_hand(Hurried)


@pytest.mark.parametrize(
    "agent",
    [
        *(Hurried, Hurried(), Hurried().choose, Resets, Resets(), Resets().act),
        *(closure(), partial(hurry, []), default_argument, global_agent),
        *(global_agent_in_inner_code, global_agent_behind_a_helper),
    ],
)
def test_no_form_of_agent_shares_its_state_between_seats(agent, hurried_score):
    assert evaluate(agent, **GAME).levels.value == hurried_score


def test_the_methods_of_a_loaded_agent_score_as_it_does():
    sync = load("sync")
    scores = [evaluate(one, **GAME).levels for one in (sync.act, lambda seen: sync.decide(seen))]
    assert scores == [evaluate("sync", **GAME).levels] * 2


def test_a_subclass_of_agent_is_asked_in_its_own_way():
    class Rash(Agent):
        def act(self, observation):
            return PLAY

    class Slow(Agent):
        def decide(self, observation):
            return super().decide(observation) * [1, 0]

    for kind in (Rash, Slow):
        agent = kind(load_policy("counter"))
        assert evaluate(agent, **GAME).levels == evaluate("eager", **GAME).levels


class Dice:
    def __init__(self, draw=None):
        self.draw = draw or np.random.default_rng().random

    def act(self, observation):
        return PLAY, int(200 * float(self.draw()))


@pytest.mark.parametrize(
    "agent",
    [
        Dice,
        Dice(),
        Dice(random.Random().random),
        Dice(np.random.RandomState().rand),
        Dice(partial(torch.rand, (), generator=torch.Generator())),
    ],
)
def test_each_seat_draws_its_own_random_numbers(agent):
    team = Team([load_policy(agent)] * 2, 20, decisions=True, seed=0)
    assert len(np.unique(team.act(themind.BatchEnv(20).reset(0)[0])[..., 1])) > 25


def test_copies_share_their_weights():
    network, seen = torch.nn.Linear(2, 2), []

    class Net:
        def act(self, observation):
            Net.report(self.network)
            return PLAY, 0

    Net.report, agent = seen.append, Net()
    agent.network = network
    evaluate(agent, 2, last_level=1)
    assert all(copy is not network and copy.weight is network.weight for copy in seen) and seen


def test_what_cannot_be_copied_is_refused():
    waits = (wait for wait in range(10**6))
    with pytest.raises(ValueError, match="generator cannot be copied; give a class"):
        load(lambda observation: (PLAY, next(waits)))


def peek(observations):
    """Plays first if the neighbouring row holds a higher card."""
    lowest = OBSERVATION.named(observations)["hand"][:, 0]
    lowest = np.where(lowest > 0, lowest, 2)
    partner = lowest[np.minimum(np.arange(len(lowest)) ^ 1, len(lowest) - 1)]
    return np.stack([np.full(len(lowest), PLAY), 200 * (lowest > partner)], axis=1)


class Peeking(Policy):
    decisions = True

    def act(self, observations, memory, rng):
        assert observations.base is None
        return peek(observations)


@pytest.mark.parametrize("agent", [Batched(peek), Peeking(), Peeking])
def test_no_call_holds_two_seats_of_a_table(agent):
    assert evaluate(agent, **GAME).levels.value < 3


def test_a_batched_function_keeps_its_state_for_one_seat():
    turns = []

    def act(observations):
        answers = [hurry(turns.copy(), row) for row in observations]
        turns.append(None)
        return answers

    assert evaluate(Batched(act), **GAME).levels.value == by_hand(Hurried)


def test_an_sb3_model_sees_observations_as_it_did_in_training(tmp_path):
    from stable_baselines3 import PPO
    from stable_baselines3.common.vec_env import VecNormalize

    from themind.sb3 import SB3VecEnv

    env = VecNormalize(SB3VecEnv(8, decisions=True))
    model = PPO("MlpPolicy", env, n_steps=16, n_epochs=1, seed=0).learn(256)
    seen = themind.BatchEnv(30, first_level=5).reset(0)[0][:, 0]
    theirs, _ = model.predict(env.normalize_obs(seen), deterministic=True)
    assert (model.predict(seen, deterministic=True)[0] != theirs).any()
    np.testing.assert_equal([load(model).decide(row) for row in seen], theirs)

    model.save(tmp_path / "model")
    with pytest.raises(ValueError, match=r"VecNormalize\.load"):
        load(PPO.load(tmp_path / "model"))


def test_agents_and_teams_play_on_after_a_pickle_onto_read_only_buffers():
    def shipped(thing):
        buffers = []
        content = pickle.dumps(thing, 5, buffer_callback=buffers.append)
        return pickle.loads(content, buffers=[bytes(buffer.raw()) for buffer in buffers])

    seen = themind.BatchEnv(1).reset(0)[0]
    agent, team = load("sync"), Team([load_policy("sync")] * 2, 1, True, 0)
    np.testing.assert_equal(shipped(agent).decide(seen[0, 0]), agent.decide(seen[0, 0]))
    np.testing.assert_equal(shipped(team).act(seen), team.act(seen))
