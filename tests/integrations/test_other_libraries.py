"""Each example runs briefly against its real library, and the data that it gathered is checked."""

import logging

import gymnasium
import pytest

import themind
from env_support import FORMS, IDS, check_tensordict


@pytest.mark.parametrize("form", FORMS)
def test_torchrl(form, monkeypatch):
    import with_torchrl

    batches, rollout = [], with_torchrl.PettingZooWrapper.rollout

    def recorded(*arguments, **options):
        batches.append(rollout(*arguments, **options))
        return batches[-1]

    monkeypatch.setattr(with_torchrl.PettingZooWrapper, "rollout", recorded)
    with_torchrl.train(1000, **FORMS[form])
    check_tensordict(batches[0])


@pytest.mark.parametrize("form", FORMS)
def test_skrl(form):
    import with_skrl

    logging.getLogger("skrl").disabled = True  # it logs at exit, when pytest has closed its stream
    team = with_skrl.train(1000, **FORMS[form])
    first, second = (
        {
            name: memory.get_tensor_by_name(name)
            for name in ("rewards", "terminated", "truncated", "states")
        }
        for memory in team.memories.values()
    )
    assert first["rewards"].any() and first["states"].any()
    assert all(first[name].equal(second[name]) for name in first)
    assert first["truncated"].any() and not (first["terminated"] & first["truncated"]).any()


@pytest.mark.parametrize("name", IDS)
@pytest.mark.parametrize("autoreset_mode", [None, "SameStep", "Disabled"])
def test_torchrl_takes_the_gymnasium_ids(name, autoreset_mode):
    from torchrl.envs import GymEnv, GymWrapper, check_env_specs

    game = {"max_cycles": 3, "practice": True}
    if autoreset_mode:
        env = GymWrapper(gymnasium.make_vec(name, 2, autoreset_mode=autoreset_mode, **game))
    else:
        env = GymEnv(name, **game)
    check_env_specs(env, seed=0)
    assert env.rollout(6, break_when_any_done=False)["next", "truncated"][..., 2::3, :].all()


def test_torchrl_reads_the_mask_of_a_decision():
    from torchrl.envs import PettingZooWrapper

    env = PettingZooWrapper(themind.decision_env(max_signals=0), categorical_actions=True, seed=0)
    decisions = env.rollout(30, break_when_any_done=False)["player", "action"]
    assert set(decisions[..., 0].unique().tolist()) == {0, 1} and decisions[..., 1].max() > 100
