"""The slips that newcomers make, and the advice that each gets."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from click.testing import CliRunner
from stable_baselines3 import PPO

from support import DATA
from themind.sb3 import SB3VecEnv
from themind_agents import Policy, load_policy
from themind_agents.networks import Network, Output
from themind_agents.networks.policy import NetworkPolicy
from themind_experiments.cli import themind as cli
from themind_experiments.evaluation import evaluate


def run(line):
    return CliRunner().invoke(cli, line.split(), catch_exceptions=False)


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("eval runs/thre", "did you mean 'runs/three'"),
        ("eval three", "did you mean 'runs/three'"),
        ("resume runs/thre", "there is no run runs/thre; did you mean 'runs/three'"),
        ("resume runs/three steps=2e6", "themind train runs/three steps=2e6"),
        ("resume runs/three runs/three", "one run at a time"),
        ("study studies/missing --export", "no study has begun there"),
        ("eval runs", "write runs/*/"),
        ("eval mine.Agent", "did you mean 'mine:Agent'"),
        ("eval mine.py", "write mine.py:NAME"),
        ("eval model.zip", "Stable-Baselines3 model"),
        ("eval results.csv", "with a slash"),
        ("eval counter --set env.players=2", "leave out `env.`"),
        ("eval counter --set weber=0.3", "did you mean 'clock.weber'"),
        ("train quickstart ppo.partners=[countr]", "did you mean 'counter'"),
        ("train quickstart --set env.players=9", "env.players"),
        ("train grid.yaml", "themind sweep"),
    ],
)
def test_a_command_says_what_was_meant(scratch, line, advice):
    shutil.copytree(DATA / "run-format-1", "runs/three")
    for name in ("mine.py", "model.zip", "results.csv", "grid.yaml"):
        Path(name).write_text("base: quickstart")
    with pytest.raises(ValueError) as error:
        run(line)
    assert advice in str(error.value)


def test_counts_are_written_as_in_a_config():
    assert '"games": 15,' in run("eval counter --games 1.5e1 --json").output
    assert "not a valid integer" in run("eval counter --games 1.55e1").output


def test_test_partners_are_listed_apart():
    agents, others = run("list").output.split("Test partners")
    assert "counter" in agents and "test1-slow" not in agents and "test1-slow" in others


class Forgetful(Policy):
    def act(self, observations, memory, rng):
        return np.ones((len(observations), 2), int)


def too_patient(observation):
    return 1, 405


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ((Forgetful, 4), "decisions = True"),
        ((too_patient, 4), "too_patient gave a wrong answer: count 405"),
        (("counter", "expert"), "a team of agents is one list"),
    ],
)
def test_evaluate_names_the_cause(arguments, advice):
    with pytest.raises(ValueError, match=advice):
        evaluate(*arguments)


def test_a_models_predict_stands_for_the_model():
    model = PPO("MlpPolicy", SB3VecEnv(1), n_steps=32)
    assert load_policy(model.predict).network is model.policy


@pytest.mark.parametrize(
    ("change", "advice"),
    [
        (tuple, "must return a networks.Output"),
        (lambda output: output._replace(logits=output.logits[..., :4]), "logits must have shape"),
        (lambda output: output._replace(waits=output.waits[0]), "waits must have shape"),
        (lambda output: output._replace(state=output.logits[0]), "state must have shape"),
    ],
)
def test_a_networks_wrong_output_is_named(change, advice):
    class Slipping(Network):
        def __init__(self):
            super().__init__()
            self.head = torch.nn.Linear(self.inputs, 10)

        def forward(self, features, new_game, state):
            return change(Output(*self.head(features).chunk(2, -1), features, state))

    with pytest.raises(ValueError, match=advice):
        evaluate(NetworkPolicy(Slipping()), 2)
