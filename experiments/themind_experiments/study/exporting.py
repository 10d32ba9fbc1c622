"""A study's folder as tidy CSV files: one row for each participant, game, event or answer."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from themind import Replay
from themind._plumbing.files import write_atomically
from themind.live import SECONDS_PER_COUNT
from themind.live_replay import load_so_far
from themind_experiments.play.review import score
from themind_experiments.spreadsheet import columns_to_csv
from themind_experiments.study.folder import Participant, StudyFolder

COLUMNS = {
    "participants": "participant order started finished code simulated",
    "games": "participant condition block game partners ending levels_cleared won mistakes "
    "seconds pauses replay",
    "events": "participant condition game event level blind seconds wait_seconds seat kind card "
    "gap set_aside mistake lives stars",
    "answers": "participant condition block question rating text",
}
Row = dict[str, Any]


def export(path: str | Path) -> list[Path]:
    """Write the files into the study's folder, and return their paths. The study may be running."""
    folder = StudyFolder(path)
    folder.study()  # refuses any other folder
    rows: dict[str, list[list[Any]]] = {name: [] for name in COLUMNS}
    columns = {name: words.split() for name, words in COLUMNS.items()}
    for participant in folder.participants():
        for name, row in _rows(folder, participant):
            row["participant"] = participant.id
            rows[name].append([row.get(column) for column in columns[name]])
    paths = {name: folder.path / f"{name}.csv" for name in COLUMNS}
    for name, file in paths.items():
        write_atomically(file, columns_to_csv(columns[name], rows[name]))
    return list(paths.values())


def columns_table() -> str:
    rows = (f"| `{name}.csv` | {', '.join(words.split())} |\n" for name, words in COLUMNS.items())
    return "| File | Columns |\n| --- | --- |\n" + "".join(rows)


def _rows(folder: StudyFolder, participant: Participant) -> Iterator[tuple[str, Row]]:
    order = participant.order
    facts = participant.model_dump(
        mode="json", include={"started", "finished", "code", "simulated"}
    )
    yield "participants", facts | {"order": " > ".join(order)}
    for place, game in enumerate(participant.games):
        if not (path := folder.replay_path(participant, place)).exists():
            continue
        replay = Replay.load(path) if game.ending else load_so_far(path)
        which = {"condition": game.condition, "game": place + 1}
        about = {
            "block": order.index(game.condition) + 1,
            "partners": " + ".join(replay.agents[1:]),
            "ending": game.ending or "unfinished",
            "seconds": _seconds(replay.events[-1].time),
            "pauses": game.pauses,
            "replay": path.relative_to(folder.path).as_posix(),
        }
        yield "games", which | about | score(replay)
        yield from (("events", which | row) for row in _events(replay))
    for condition, answers in participant.answers.items():
        which = {"condition": condition, "block": order.index(condition) + 1}
        for question, answer in answers.items():
            column = "text" if isinstance(answer, str) else "rating"
            yield "answers", which | {"question": question, column: answer}


def _events(replay: Replay) -> Iterator[Row]:
    for at, event in enumerate(replay.events):
        before, table = replay.events[max(at - 1, 0)], event.table
        beneath = before.table.pile[-1] if before.table.pile else 0
        yield {
            "event": at,
            "seconds": _seconds(event.time),
            "wait_seconds": None if event.seat is None else _seconds(event.time - before.time),
            "gap": event.card and event.card - beneath,
            "set_aside": " ".join(str(card) for _, card in event.set_aside),
            "seat": event.seat,
            "kind": event.kind,
            "card": event.card,
            "mistake": event.mistake,
            "level": table.level,
            "blind": table.blind,
            "lives": table.lives,
            "stars": table.stars,
        }


def _seconds(counts: float) -> float:
    return round(counts * SECONDS_PER_COUNT, 3)
