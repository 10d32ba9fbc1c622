import asyncio
import csv
from collections import Counter
from contextlib import asynccontextmanager
from datetime import timedelta
from itertools import pairwise

import pytest
from click.testing import CliRunner
from play_support import PATIENCE, QUICK, hall

from themind.live_replay import append_events, load_so_far
from themind_agents import Counting, Style
from themind_experiments.cli.playing import fit_command, study_command
from themind_experiments.cli.scoring import watch_command
from themind_experiments.play.limits import Limits
from themind_experiments.play.lineup import line_up
from themind_experiments.study import Study, StudyFolder, export, load_study
from themind_experiments.study.folder import enrol
from themind_experiments.study.rehearsal import rehearse
from themind_experiments.study.visits import StudyVenue
from themind_experiments.typed import to_yaml

SMALL = {
    "name": "small",
    "consent": "May we?",
    "practice": False,
    "conditions": {"quick": {"partners": ["eager"]}, "counting": {"partners": ["counter"]}},
    "deals": [[[9], [2]], [[8], [3]]],
    "questions": [{"name": "fun", "text": "Fun?"}, {"name": "why", "text": "?", "kind": "text"}],
    "completion_code": "SECRET",
}


def small(**changes):
    return Study.of(SMALL | changes)


@asynccontextmanager
async def running(path, study, lineups=None):
    folder = StudyFolder(path)
    with folder.held_for(study):
        venue = StudyVenue(study, lineups or study.lineups(), folder, Limits(**QUICK))
        async with hall(venue) as enter:
            yield enter


async def begin(enter, link):
    player = await enter(link, waited=PATIENCE)
    await player.choose("consent", "agree")
    await player.choose("instructions", "continue")
    return player


async def play_round(player):
    await player.choose("message", "continue")
    await player.ready()
    await player.until(step=2)
    await player.move()
    await player.choose("table", "continue")


def rows(path, name):
    with (path / f"{name}.csv").open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


async def test_a_participant_goes_from_consent_to_the_code_and_into_tidy_files(tmp_path):
    async with running(tmp_path, small()) as enter:
        player = await begin(enter, "?email=a@b.example&participant=%3Dp1")
        for rating in (7, 2):
            await play_round(player)
            await player.choose("questions", "answer", answers={"fun": 8, "why": ""})
            await player.until(notice="Please give every rating.")
            await player.choose("questions", "answer", answers={"fun": rating, "why": "=1+1,\né"})
        await player.until(screen="done", code="SECRET")
    sent = str(player.screens[:-1])
    assert not any(word in sent for word in ("quick", "eager", "counting", "counter", "SECRET"))

    export(tmp_path)
    games = [(g["participant"], g["condition"], g["won"]) for g in rows(tmp_path, "games")]
    assert games == [("'=p1", "quick", "True"), ("'=p1", "counting", "True")]
    assert [event["card"] for event in rows(tmp_path, "events")] == ["", "2", "9", "", "3", "8"]
    answers = [(a["block"], a["rating"], a["text"]) for a in rows(tmp_path, "answers")]
    assert answers[1:3] == [("1", "", "'=1+1,\né"), ("2", "2", "")]
    stored = "".join(path.read_text() for path in tmp_path.rglob("*.*"))
    assert not any(word in stored for word in ("127.0.0.1", "a@b.example", "aiohttp"))


async def test_nothing_is_stored_without_consent_and_an_id_cannot_be_taken_over(tmp_path):
    async with running(tmp_path, small(participants=1)) as enter:
        assert "no valid participant id" in (await enter("?id=p1")).closed[1]
        slow = await enter("?participant=p1")
        await slow.choose("consent", "decline")
        await slow.choose("message", "continue")
        assert not StudyFolder(tmp_path).participants()
        first = await begin(enter, "?participant=p1")
        await slow.choose("consent", "agree")
        await slow.until(title="Sorry")
        assert "already begun" in (await enter("?participant=p1")).closed[1]
        assert "full" in (await enter("?participant=p2", tokens=[first.token])).closed[1]


async def test_leaving_the_practice_round_does_not_skip_it(tmp_path):
    async with running(tmp_path, small(practice=True)) as enter:
        player = await begin(enter, "?participant=p1")
        await player.choose("table", "leave")
        screen = await player.until(lambda screen: screen["screen"] != "table")
    assert screen["screen"] == "instructions"


class Witness(Counting):
    def __init__(self):
        super().__init__([Style(pace=2, adapts=True)], "witness")
        self.seen = []

    def act(self, observations, memory, rng):
        self.seen.append((observations.tobytes(), memory["pace"].tobytes()))
        return super().act(observations, memory, rng)


async def test_a_restart_resumes_in_mid_game_with_the_agents_memory(tmp_path):
    study = small(conditions={"one": {"partners": ["sync"]}}, deals=[[[9, 50], [2, 70]]])
    before, after = Witness(), Witness()
    async with running(tmp_path, study, {"one": line_up([before])}) as enter:
        player = await begin(enter, "?participant=p1")
        player.waited = 0.011  # long enough for the agent's 2, but not for its 70
        await player.choose("message", "continue")
        await player.ready()
        await player.until(step=2)
        await enter.until(lambda: len(before.seen) == 3)
        await asyncio.sleep(player.waited)
        await player.press(waited=player.waited)
        await enter.until(lambda: len(before.seen) == 4)
    async with running(tmp_path, study, {"one": line_up([after])}) as enter:
        player = await enter("?participant=p1", tokens=[player.token])
        await player.choose("message", "continue")
        await player.ready()
        assert (await player.until(phase="play"))["pile"] == [2, 9]
        await player.move()
        await enter.until(lambda: len(after.seen) == 5)
    assert after.seen[:4] == before.seen
    export(tmp_path)
    assert rows(tmp_path, "participants")[0]["simulated"] == "False"
    [game] = rows(tmp_path, "games")
    assert (game["ending"], game["pauses"]) == ("unfinished", "1")
    assert [event["card"] for event in rows(tmp_path, "events")] == ["", "2", "9", "50"]

    [replay] = tmp_path.glob("games/*.json")
    replay.write_bytes(torn := replay.read_bytes()[:-40])  # as by a power cut
    export(tmp_path)
    assert [event["card"] for event in rows(tmp_path, "events")] == ["", "2", "9"]
    for command, path in ((fit_command, tmp_path), (watch_command, replay)):
        assert CliRunner().invoke(command, [str(path)]).exit_code == 0
    assert replay.read_bytes() == torn


def test_people_never_join_a_rehearsal(tmp_path):
    (design := tmp_path / "small.yaml").write_text(to_yaml(SMALL))
    rehearse(design, folder := tmp_path / "pilot", {"first": "counter"})
    assert [row["simulated"] for row in rows(folder, "participants")] == ["True"]
    with (
        pytest.raises(ValueError, match="holds a rehearsal"),
        StudyFolder(folder).held_for(small()),
    ):
        pass


@pytest.mark.parametrize("source", ["pilot", "pilot/study.yaml"])
def test_a_study_is_exported_by_its_folder(scratch, source):
    rehearse(small(), "pilot", {"first": "counter"})
    (scratch / "pilot/games.csv").unlink()
    assert CliRunner().invoke(study_command, [source, "--export"]).exit_code == 0
    assert len(rows(scratch / "pilot", "games")) == 2


def test_a_finished_game_that_is_cut_short_is_not_exported_with_a_lower_score(tmp_path):
    rehearse(small(), tmp_path, {"simulated": "counter"})
    replay = min(tmp_path.glob("games/*.json"))
    append_events(replay, events := load_so_far(replay).events[-1:])
    replay.write_bytes(replay.read_bytes()[:-40])
    assert load_so_far(replay).events[-1:] == events
    with pytest.raises(ValueError, match="cut short"):
        export(tmp_path)


@pytest.mark.parametrize("size", [2, 3, 4, 5])
def test_orders_are_balanced_for_place_and_for_what_came_before(size):
    study = small(conditions={f"c{n}": {"partners": "eager"} for n in range(size)}, deals=None)
    people = []
    for number in range(2 * size):
        people.append(enrol(study, people, str(number), "token"))
    places = Counter(pair for person in people for pair in enumerate(person.order))
    neighbours = Counter(pair for person in people for pair in pairwise(person.order))
    assert list(places.values()) == [2] * size**2
    assert list(neighbours.values()) == [2] * (size * (size - 1))


def test_the_order_of_someone_who_dropped_out_is_given_again():
    first = enrol(small(), [], "first", "token")
    assert enrol(small(), [first], "second", "token").order != first.order
    first.started -= timedelta(hours=2)
    assert enrol(small(), [first], "second", "token").order == first.order


def test_data_are_never_mixed_with_another_studys(tmp_path):
    folder = StudyFolder(tmp_path / "study")
    with folder.held_for(small()):
        folder.save(enrol(small(), [], "p1", "token"))
    with (
        pytest.raises(ValueError, match="consent has changed"),
        folder.held_for(small(consent="!")),
    ):
        pass
    with pytest.raises(ValueError, match="other files"), StudyFolder(tmp_path).held_for(small()):
        pass
    with folder.held_for(small(participants=5)), pytest.raises(ValueError, match="already running"):
        folder.held_for(small()).__enter__()
    arguments = [str(folder.path / "study.yaml"), "--out", str(folder.path), "--export"]
    assert CliRunner().invoke(study_command, arguments).output.count("Wrote") == 4


def test_an_organisers_own_participants_are_not_taken_for_ours(scratch):
    (scratch / "participants").mkdir()
    own = {"study.yaml": to_yaml(SMALL), "participants.csv": "name", "participants/form.pdf": "x"}
    for name, text in own.items():
        (scratch / name).write_text(text)
    for options in ([], ["--out", "."]):
        assert CliRunner().invoke(study_command, ["study.yaml", "--export", *options]).exit_code
    with pytest.raises(ValueError, match="other files"), StudyFolder(scratch).held_for(small()):
        pass
    assert {name: (scratch / name).read_text() for name in own} == own


def test_an_organisers_own_study_yaml_is_not_overwritten(tmp_path):
    (config := tmp_path / "study.yaml").write_text("# Approved by the board\n")
    with pytest.raises(ValueError, match="other files"), StudyFolder(tmp_path).held_for(small()):
        pass
    assert config.read_text() == "# Approved by the board\n"


def test_the_advice_after_a_changed_config_names_the_same_folder(tmp_path):
    rehearse(small(), tmp_path, {"simulated": "counter"})
    with pytest.raises(ValueError) as refusal, StudyFolder(tmp_path).held_for(small(review=True)):
        pass
    assert f"themind study {tmp_path / 'study.yaml'} --out {tmp_path}" in str(refusal.value)


async def test_an_id_that_consents_as_another_browser_opens_it_is_not_shared(tmp_path):
    async with running(tmp_path, small()) as enter:
        late = enter.venue.new_guest("p1", tokens=set())
        await begin(enter, "?participant=p1")
        enter.venue.visits[late] = asyncio.create_task(enter.venue.visit(late))
        await enter.until(lambda: late.screen["screen"] != "waiting")
    assert late.screen["screen"] == "consent"


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"deals": [1]}, "deals lists 1, but each plays 2"),
        ({"deals": [1, "two"]}, "neither a seed nor hands"),
        ({"deals": [1, [[5], [5]]]}, "card 5 is dealt twice"),
        ({"conditions": {"a": {"partners": ["countr"]}}, "deals": None}, "condition a: .*counter"),
        ({"game": {"mood": "blind"}}, "unknown setting 'mood'"),
        ({"questions": [{"name": "a", "text": "?"}] * 2}, "two questions are named 'a'"),
        ({"name": "../elsewhere"}, "cannot be the name of a folder"),
    ],
)
def test_faults_in_a_study_are_named_before_it_starts(changes, message):
    with pytest.raises(ValueError, match=message):
        small(**changes).lineups()


def test_the_example_compares_the_generalist_with_the_counter():
    study = load_study("example")
    assert [c.partners for c in study.conditions.values()] == [("generalist",), ("counter",)]
