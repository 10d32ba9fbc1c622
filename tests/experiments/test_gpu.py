"""Whole runs with `device: cuda`. They are skipped where there is no GPU."""

import os

import numpy as np
import pytest
import torch

from support import ROOT, TINY, TINY_PPO, TINY_SB3, command
from themind_agents import register_network, weights
from themind_agents.importing import import_named
from themind_agents.networks import Network, Output
from themind_experiments.training import resume, train

pytestmark = [
    pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU"),
    pytest.mark.usefixtures("scratch"),
]

PPO = TINY_PPO | {"ppo.device": "cuda", "ppo.hidden": 32}
SB3 = TINY_SB3 | {"sb3.device": "cuda"}
Q_LEARNING = TINY | {"q_learning.games": 16, "q_learning.horizon": 8, "q_learning.device": "cuda"}
RUNS = {
    "lstm": ("quickstart", PPO),
    "mixed": ("quickstart", PPO | {"ppo.precision": "mixed", "env.max_events": 5}),
    "gru": ("quickstart", PPO | {"ppo.memory": "gru", "ppo.critic": "independent"}),
    "pool": ("quickstart", PPO | {"ppo.partners": ["strangers", "raw-3p"], "env.players": 3}),
    "tracker": ("tracker", PPO | {"ppo.memory": "gru", "ppo.free_waits": True}),
    "dropout": ("quickstart", PPO | {"ppo.network": "dropout_on_gpu"}),
    "q_learning": (ROOT / "examples/q_learning.yaml", Q_LEARNING),
}


class Dropping(Network):
    hidden_size = 8

    def __init__(self, settings):
        super().__init__()
        self.body, self.head = torch.nn.Linear(self.inputs, 8), torch.nn.Linear(8, 10)

    def forward(self, features, new_game, state):
        hidden = torch.dropout(self.body(features), 0.5, self.training)
        return Output(*self.head(hidden).chunk(2, -1), hidden, state)


@pytest.fixture(scope="module", autouse=True)
def plugins():
    register_network("dropout_on_gpu")(Dropping)
    import_named(ROOT / "examples/q_learning.py")


def stop_halfway(row):
    if row["steps"] > 512:
        raise KeyboardInterrupt


@pytest.mark.parametrize("name", RUNS)
def test_a_run_resumes_to_the_weights_of_an_unbroken_one(name):
    config, overrides = RUNS[name]
    with pytest.raises(KeyboardInterrupt):
        train(config, "broken", overrides, True, stop_halfway)
    runs = resume("broken", quiet=True), train(config, "whole", overrides, True)
    resumed, whole = (weights.read(run.last, "weights").arrays for run in runs)
    for key in whole:
        np.testing.assert_array_equal(resumed[key], whole[key], key)


@pytest.mark.parametrize("algorithm", ["ppo", "maskable", "recurrent"])
def test_a_seed_gives_one_stable_baselines3_run(algorithm):
    overrides = SB3 | {"sb3.algorithm": algorithm}
    first, second = (train("sb3-ticks", out, overrides, True) for out in ("first", "second"))
    assert first.last.read_bytes() == second.last.read_bytes()


def test_the_callers_random_numbers_are_left_alone():
    before = torch.cuda.get_rng_state()
    train(RUNS["dropout"][0], "run", RUNS["dropout"][1], True)
    assert torch.cuda.get_rng_state().equal(before)


@pytest.mark.parametrize(("config", "overrides"), [RUNS["mixed"], ("sb3-decisions", SB3)])
def test_its_agent_plays_on_a_machine_without_a_gpu(config, overrides):
    run = train(config, "run", overrides, True)
    scored = command("eval", run.path, "--games=4", env=os.environ | {"CUDA_VISIBLE_DEVICES": ""})
    assert scored.returncode == 0, scored.stderr
