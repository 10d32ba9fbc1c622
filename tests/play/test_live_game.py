import numpy as np
import pytest

import themind
from themind import PLAY, RAISE_HAND, STOP, WAIT, Replay, Settings
from themind.live import LiveGame, Move
from themind.live_replay import append_events, load_so_far, reopen
from themind_agents import load

HANDS = {"hands": [[10, 40, 70], [20, 30, 80]], "level": 3}


def both(agent, seed, **settings):
    """Yield a live game and a simulated one, silence by silence, with the agents' decisions."""
    simulated = themind.decision_env(log_events=True, **settings)
    seen, _ = simulated.reset(seed)
    live, agents = LiveGame(simulated.settings, seed), [load(agent) for _ in simulated.agents]
    while simulated.agents:
        decisions = {
            name: agent.decide(seen[name]) for name, agent in zip(seen, agents, strict=True)
        }
        moves = [live.decided(seat, decision) for seat, decision in enumerate(decisions.values())]
        yield live, seen, min(filter(None, moves))
        seen = simulated.step(decisions)[0]
    assert live.over
    assert [e.table for e in live.events] == [e.table for e in simulated.events]
    assert [e.time for e in live.events] == pytest.approx([e.time for e in simulated.events])


@pytest.mark.parametrize(
    ("agent", "settings"),
    [
        ("expert", {"max_signals": 3, "last_level": 4}),
        ("test1-flattening", {"players": 3, "focus": "manual", "last_level": 3, "patience": 30}),
    ],
)
def test_agents_see_what_they_would_in_simulation(agent, settings):
    for live, seen, move in both(agent, 1, **settings):
        for seat, observation in enumerate(seen.values()):
            assert np.array_equal(live.observation(seat), observation)
        live.act(move)


def test_a_measured_wait_is_seen_as_the_same_wait_on_a_simulated_clock():
    for live, seen, move in both("counter", 2, clock="perfect", last_level=3):
        assert np.array_equal(live.observation(1), seen["player_1"])
        live.act(Move(move.wait, 0, move.action) if move.seat == 0 else move)


def test_ticks_are_seen_as_in_simulation():
    env = themind.parallel_env(clock="perfect")
    env.reset(0, HANDS)
    live = LiveGame(env.settings, 0, HANDS)
    for count in range(1, 5):
        seen = env.step({"player_0": WAIT, "player_1": WAIT})[0]["player_0"]
        assert np.array_equal(live.observation(0, count), seen)
    assert themind.decode(live.observation(0, 5, committed=True)).committed
    assert live.ticked(0, WAIT, 4) is None
    assert live.ticked(0, WAIT, 200).action == PLAY


def test_hands_go_on_the_table_after_deals_stops_mistakes_and_stars():
    game = LiveGame(Settings(), 0, HANDS)
    steps = [(0, PLAY), (1, STOP), (0, RAISE_HAND), (1, RAISE_HAND), (0, PLAY), (1, PLAY)]
    due = []
    for seat, action in steps:
        kind = game.act(Move(0.0, seat, action))[-1].kind
        due.append((kind, game.needs_focus))
    assert [kind for kind, _ in due] == ["card", "stop", "raise", "star", "card", "deal"]
    assert [focus for _, focus in due] == [False, True, False, True, True, True]


def test_a_person_may_wait_longer_than_patience():
    game = LiveGame(Settings(patience=20), 0, HANDS)
    [event] = game.act(Move(55.5, 0, PLAY))
    assert (event.seat, event.time) == (0, 55.5)


@pytest.mark.parametrize("move", [Move(1, 2, PLAY), Move(1, 0, 4), Move(np.nan, 0, PLAY)])
def test_impossible_moves_are_refused(move):
    game = LiveGame(Settings(), 0, HANDS)
    with pytest.raises(ValueError, match=r"may not|a wait"):
        game.act(move)
    assert game.act(Move(1, 0, PLAY))[0].card == 10


def test_a_growing_replay_is_whole_after_each_event_and_survives_a_torn_line(tmp_path):
    game, path = LiveGame(Settings(), 0, HANDS), tmp_path / "game.json"
    Replay(settings=game.settings, events=game.events).save(path)
    for seat in (0, 1, 1):
        append_events(path, game.act(Move(3.0, seat, PLAY)))
        assert Replay.load(path).events == game.events
    path.write_bytes(path.read_bytes()[:-40])
    assert reopen(path).events == game.events[:-1]


@pytest.mark.parametrize("filler", [b"", b"\0" * 9, b"\0" * 9 + b"]}"])
def test_wherever_a_write_is_torn_every_whole_event_is_kept(tmp_path, filler):
    game, path = LiveGame(Settings(), 0, HANDS), tmp_path / "game.json"
    Replay(settings=game.settings, events=game.events).save(path)
    for seat in (0, 1):
        before = path.read_bytes()
        append_events(path, game.act(Move(3.0, seat, PLAY)))
        after = path.read_bytes()
        for cut in range(len(before) - 1, len(after) + 1):
            path.write_bytes(after[:cut] + before[cut:] + filler)
            whole = cut >= len(after) - 2
            assert load_so_far(path).events == game.events[: None if whole else -1]
        path.write_bytes(after)
