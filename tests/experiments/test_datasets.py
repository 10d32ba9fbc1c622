import json
import tracemalloc
from dataclasses import replace

import minari
import numpy as np
import pytest
from click.testing import CliRunner

import clone_expert
import themind
from support import DATA
from themind import OBSERVATION
from themind_experiments import watching
from themind_experiments.cli import themind as cli
from themind_experiments.datasets import by_game, from_teams, record, record_replays
from themind_experiments.evaluation import evaluate

SHORT = {"last_level": 2, "max_signals": 3}


@pytest.fixture(autouse=True)
def store(scratch, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(scratch / "store"))
    return scratch / "store"


@pytest.mark.parametrize(
    ("team", "make", "limit"),
    [
        (["expert", "sync", "counter"], themind.decision_env, 10_000),
        (["counter", "random"], themind.parallel_env, 3),
    ],
)
def test_the_recorded_actions_give_the_recorded_game_again(team, make, limit):
    [seats] = by_game(record(team, games=1, seed=4, max_events=limit, **SHORT).id)
    env = make(players=len(team), max_events=limit, **SHORT)
    seen, _ = env.reset(seed=4)
    names = env.possible_agents
    for step in range(len(seats[0])):
        np.testing.assert_equal(
            [seen[name] for name in names], [s.observations[step] for s in seats]
        )
        seen, *rest, _ = env.step({n: s.actions[step] for n, s in zip(names, seats, strict=True)})
        for name, seat in zip(names, seats, strict=True):
            stored = [seat.rewards[step], seat.terminations[step], seat.truncations[step]]
            assert stored == [part[name] for part in rest]
    np.testing.assert_equal(seen["player_1"], seats[1].observations[-1])
    assert not env.agents and seats[0].truncations[-1] == (limit == 3)


def test_a_dataset_holds_the_games_that_evaluation_scores(monkeypatch):
    monkeypatch.setattr(from_teams, "AT_ONCE_ON_DECISIONS", 8)
    dataset = record("counter", games=20, **SHORT)
    facts = [*dataset.storage.get_episode_metadata(range(40))]
    assert [(f["game"], f["seat"]) for f in facts] == [divmod(at, 2) for at in range(40)]
    levels = np.mean([f["levels_cleared"] for f in facts])
    assert levels == evaluate("counter", 20, **SHORT).levels.value
    assert [seats[1].infos["game"][0] for seats in by_game(dataset)] == [*range(20)]
    env = dataset.recover_environment()
    assert env.action_space == dataset.action_space and env.spec.kwargs["last_level"] == 2


@pytest.mark.parametrize(
    ("team", "game"),
    [("expert", {"focus": "manual", "players": 3}), ("sacrifice", {"last_level": 8})],
)
def test_a_replay_gives_the_observations_that_its_seats_had(team, game):
    game = SHORT | {"clock": "perfect"} | game
    watching.record(team, seed=1, **game).save("game.json")
    [again], [played] = (
        by_game(record_replays("game.json")),
        by_game(record(team, None, 1, 1, **game)),
    )
    for ours, theirs in zip(again, played, strict=True):
        np.testing.assert_equal(ours.observations, theirs.observations)
        np.testing.assert_equal(ours.rewards, theirs.rewards)
        np.testing.assert_equal(ours.terminations, theirs.terminations)
        known = ours.infos["action_known"][:-1]
        np.testing.assert_equal(known, OBSERVATION.named(ours.observations[1:])["last_actor"][:, 0])
        np.testing.assert_equal(ours.actions[known, 1], theirs.actions[known, 1])
        assert (ours.actions[~known, 0] == themind.WAIT).all()


def test_the_command_takes_a_folder_of_replays_with_games_that_were_left(scratch):
    (folder := scratch / "study").mkdir()
    replay = themind.Replay.load(DATA / "replay-format-1.json")
    for name, events in {"a": None, "b": 2, "c": 1}.items():
        replay.model_copy(update={"events": replay.events[:events]}).save(folder / f"{name}.json")
    (folder / "other.json").write_text(json.dumps({"answers": []}))
    done = CliRunner().invoke(cli, ["record", "study", "study/a.json", "--id", "lab/people-v0"])
    assert done.exit_code == 0, done.exception
    whole, left = by_game("lab/people-v0")
    assert whole[0].terminations[-1] and left[0].truncations.tolist() == [True]
    (folder / "cut.json").write_text('{"stamp": ')
    with pytest.raises(ValueError, match=r"cut\.json is cut short"):
        record_replays(folder)


def test_a_recording_that_fails_leaves_nothing_and_replaces_nothing(store):
    replay = watching.record("counter", **SHORT)
    replay.events[1] = replace(replay.events[1], kind="stop", card=None)
    replay.save("wrong.json")
    with pytest.raises(ValueError, match=r"wrong\.json is damaged: its move 1"):
        record_replays("wrong.json", "wrong-v0")
    assert not [*store.iterdir()]
    assert [record("eager", games=1).id for _ in "ab"] == ["themind/eager-v0", "themind/eager-v1"]
    for bad, message in (("themind/eager-v0", "already a dataset"), ("../a-v0", "looks like")):
        with pytest.raises(ValueError, match=message):
            record("counter", bad, 3)
    assert minari.load_dataset("themind/eager-v0").total_episodes == 2


def test_a_replay_with_an_impossible_deal_is_refused_by_name():
    replay = watching.record("counter", **SHORT)
    deal = replay.events[0]
    replay.events[0] = replace(deal, table=replace(deal.table, hands=((5,), (5,))))
    replay.save("wrong.json")
    with pytest.raises(ValueError, match=r"wrong\.json is damaged: .*dealt twice"):
        record_replays("wrong.json")


def test_a_replay_of_deals_alone_is_left_out():
    replay = watching.record("counter", **SHORT)
    replay.save("played.json")
    replay.model_copy(update={"events": replay.events[:1] * 2}).save("dealt.json")
    assert record_replays(["dealt.json", "played.json"]).total_episodes == 2


def test_the_seats_of_a_shuffled_dataset_are_joined_again():
    [shuffled] = minari.split_dataset(record("eager", games=4), [8], seed=0)
    games = [[(e.infos["game"][0], e.infos["seat"][0]) for e in game] for game in by_game(shuffled)]
    assert games == [[(game, 0), (game, 1)] for game in range(4)]


@pytest.mark.system
def test_memory_does_not_grow_with_the_games_recorded():
    def peak(games):
        tracemalloc.start()
        record("counter", games=games, clock="perfect", last_level=5)
        return (tracemalloc.get_traced_memory()[1], tracemalloc.stop())[0]

    peak(1)
    assert peak(640) < 1.2 * peak(128)


@pytest.mark.system
def test_a_clone_of_the_expert_beats_the_counter():
    scores = clone_expert.main(games=200, updates=400, last_level=6)
    assert scores["clone"] > scores["counter"] + 0.3
