"""Each example runs briefly against its real library, and the data that it gathered is checked."""

import os

import numpy as np
import pytest

from themind_agents import legal_actions

# Short games, of which some are won and some cut short.
SHORT = {"last_level": 1, "max_cycles": 5, "max_signals": 1}


def check_tensordict(batch):
    seats, after = batch["player"], batch["next", "player"]
    rewards, won = after["reward"][..., 0], after["info", "won"].reshape(after.shape)
    assert rewards.any() and (rewards[..., 0] == rewards[..., 1]).all()
    assert seats["action_mask"].gather(-1, seats["action"][..., None]).all()
    assert not seats["action_mask"].all()
    terminated, truncated = after["terminated"][..., 0], after["truncated"][..., 0]
    assert terminated.any() and truncated.any() and not (terminated & truncated).any()
    assert won[terminated].all() and not won[truncated].any()


def test_torchrl():
    import with_torchrl

    actor = with_torchrl.make_actor(with_torchrl.train(1000, **SHORT))
    check_tensordict(with_torchrl.make_env(**SHORT).rollout(200, actor, break_when_any_done=False))


def test_skrl():
    import with_skrl

    team = with_skrl.train(1000, **SHORT)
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


@pytest.mark.pinned
def test_benchmarl():
    import with_benchmarl

    check_tensordict(with_benchmarl.train(1000, **SHORT).replay_buffers["player"][:])


@pytest.mark.pinned
def test_rllib():
    assert os.environ.get("THEMIND_LOOPBACK_ONLY"), "start Ray only under .ci/loopback"
    import ray
    import with_rllib

    ray.init("local", num_cpus=2, include_dashboard=False, _node_ip_address="127.0.0.1")
    try:
        episodes = with_rllib.train(2000, **SHORT).env_runner.sample(num_episodes=60)
    finally:
        ray.shutdown()
    endings = set()
    for episode in episodes:
        first, second = episode.agent_episodes.values()
        assert list(first.get_rewards()) == list(second.get_rewards())
        seen = np.stack([step["observation"] for step in first.get_observations()[:-1]])
        assert legal_actions(seen)[np.arange(len(seen)), first.get_actions()].all()
        endings.add((first.is_terminated, first.is_truncated, first.get_infos(-1)["won"]))
    assert endings == {(True, False, True), (False, True, False)}
    assert any(episode.get_return() for episode in episodes)


@pytest.mark.pinned
def test_tianshou():
    import with_tianshou

    _, collector = with_tianshou.train(2000, **SHORT)
    collector.collect(n_step=800, reset_before_collect=True, random=True)
    steps, _ = collector.buffer.sample(0)
    assert steps.rew.any() and steps.truncated.any()
    assert (steps.info.won == steps.terminated).all() and steps.terminated.any()
