"""Our own entries, stored deal by deal, so that nobody has to replay them."""

import io
import json
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from themind._plumbing.files import write_atomically
from themind._plumbing.versions import check_stamp, stamp
from themind_experiments.benchmark.entries import Entry
from themind_experiments.benchmark.suite import PLAYERS, STRANGERS, SUITE, SUITE_VERSION, Cell
from themind_experiments.training.run import file_name

FOLDER = Path(__file__).parent / "stored"
SPECIALISTS = FOLDER / "specialists.json"
SPECIALIST = "specialist"
DESCRIPTION = ("name", "division", "steps", "seeds", "made_by")  # an entry's plain fields


class Best(NamedTuple):
    levels: float
    agent: str


def store(entry: Entry) -> Path:
    """Add an entry, or replace the one of the same name."""
    facts = {key: getattr(entry, key) for key in DESCRIPTION}
    facts["cells"] = [[cell, entry.minutes[cell].round(2).tolist()] for cell in entry.scores]
    header = json.dumps(stamped("entry", facts)).encode()
    scores = np.concatenate([table.ravel() for table in entry.scores.values()])
    content = io.BytesIO()
    np.savez_compressed(content, facts=np.frombuffer(header, np.uint8), scores=scores)
    write_atomically(path := FOLDER / f"{file_name(entry.name)}.npz", content.getvalue())
    return path


def stored_entries() -> list[Entry]:
    """From the best beside strangers down."""

    def rank(entry: Entry) -> float:
        return -sum(scores.table.mean() for n in PLAYERS if (scores := entry.strangers(n)))

    return sorted(map(_read, sorted(FOLDER.glob("*.npz"))), key=rank)


def with_stored(entries: list[Entry]) -> list[Entry]:
    """These entries, followed by ours."""
    taken = {entry.name for entry in entries}
    ours = stored_entries()
    return entries + [replace(e, name=f"{e.name} (stored)") if e.name in taken else e for e in ours]


def specialists() -> dict[str, Any]:
    """By test partner: the origin, steps and scores of an agent fine-tuned for it alone."""
    if not SPECIALISTS.exists():
        return {}
    return _checked(SPECIALISTS.read_bytes(), "specialists", SPECIALISTS)["partners"]


def best_known(entries: list[Entry]) -> dict[Cell, Best]:
    """Beside each test partner, the best of our entries and of those that `specialists` scored."""
    tuned, best = specialists(), {}
    for cell in (cell for cell in SUITE if cell.track == STRANGERS):
        known = [
            Best(float(scores.table.mean()), entry.name)
            for entry in entries
            if entry.stored and (scores := entry.at(cell))
        ]
        if cell.partner in tuned:
            at = PLAYERS.index(cell.players)
            known += [Best(row[at], by) for by, row in tuned[cell.partner]["levels"].items()]
        if known:
            best[cell] = max(known)
    return best


def stamped(kind: str, facts: dict[str, Any]) -> dict[str, Any]:
    return stamp(kind) | {"suite_version": SUITE_VERSION} | facts


def _checked(text: bytes, kind: str, path: Path) -> dict[str, Any]:
    facts = json.loads(text)
    check_stamp(facts, kind, path)
    if facts["suite_version"] != SUITE_VERSION:
        raise ValueError(f"{path} is from suite {facts['suite_version']}, not {SUITE_VERSION}")
    return facts


def _read(path: Path) -> Entry:
    with np.load(path) as file:
        facts, rest = _checked(file["facts"].tobytes(), "entry", path), file["scores"]
    scores, minutes = {}, {}
    for key, times in facts["cells"]:
        cell = Cell(*key)
        minutes[cell] = np.array(times)
        table, rest = np.split(rest, [minutes[cell].size * cell.games])
        scores[cell] = table.reshape(*minutes[cell].shape, cell.games)
    described = {key: facts[key] for key in DESCRIPTION}
    return Entry(**described, scores=scores, minutes=minutes, stored=True)
