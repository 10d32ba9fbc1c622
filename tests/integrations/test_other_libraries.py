"""Each example runs briefly against its real library, and the data that it gathered is checked."""

from support import SHORT, check_tensordict


def test_torchrl(monkeypatch):
    import with_torchrl

    batches, rollout = [], with_torchrl.PettingZooWrapper.rollout

    def recorded(*arguments, **options):
        batches.append(rollout(*arguments, **options))
        return batches[-1]

    monkeypatch.setattr(with_torchrl.PettingZooWrapper, "rollout", recorded)
    with_torchrl.train(1000, **SHORT)
    check_tensordict(batches[0])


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
