"""From folders of replays to a fit, and a partner file, for each person in them."""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from themind.live_replay import load_so_far
from themind_agents.scripted.fitted import save_fitted
from themind_experiments.fitting.estimate import FEWEST_PLAYED, Fit, fit_waits
from themind_experiments.fitting.waits import GUEST, Wait, waits_of
from themind_experiments.terminal import show, table
from themind_experiments.watching import is_replay

PARAMETERS = ("pace", "bend", "noise")


def fit_people(*sources: str | Path) -> dict[str, Fit | None]:
    """By name or participant id. A source is a replay, a folder of them, or a study's folder."""
    waits: dict[str, list[Wait]] = defaultdict(list)
    for path in sorted({path.resolve() for source in sources for path in _replays(Path(source))}):
        replay = load_so_far(path)
        for seat, name in enumerate(replay.agents):
            if name.startswith(GUEST):
                waits[name.removeprefix(GUEST)] += waits_of(replay, seat)
    if not waits:
        where = ", ".join(map(str, sources))
        raise ValueError(f"{where} holds no game from `themind play` or `themind study`")
    return {name: fit_waits(waits[name]) for name in sorted(waits)}


def save_partners(fits: Mapping[str, Fit | None], folder: str | Path) -> dict[str, Path]:
    """Write a file for each person who could be fitted. `load_policy` takes its path."""
    paths = {}
    for name, fit in fits.items():
        if fit:
            Path(folder).mkdir(parents=True, exist_ok=True)
            paths[name] = Path(folder, f"{_file_name(name)}.json")
            save_fitted(paths[name], name, fit.timing, _facts(fit))
    return paths


def report(fits: Mapping[str, Fit | None], paths: Mapping[str, Path], as_json: bool) -> None:
    if as_json:
        facts = {
            name: _facts(fit) | {"file": str(paths[name])} if fit else None
            for name, fit in fits.items()
        }
        print(json.dumps(facts, indent=2))
        return
    header = ("Player", "Played", "Overtaken", *map(str.title, PARAMETERS), "Partner file")
    rows = [
        [name, str(fit.played), str(fit.cut_short)]
        + [getattr(fit, key).number() for key in PARAMETERS]
        + [str(paths[name])]
        for name, fit in fits.items()
        if fit
    ]
    if rows:
        show(table(header, rows), "Brackets hold 95% intervals. Pace is in counts per unit of gap.")
    if few := [name for name, fit in fits.items() if fit is None]:
        show(f"Too few cards to fit (it takes {FEWEST_PLAYED}): {', '.join(few)}")


def _replays(source: Path) -> Iterator[Path]:
    if source.is_file():
        yield source
    elif source.is_dir():
        folder = source / "games" if (source / "games").is_dir() else source
        yield from filter(is_replay, folder.glob("[!.]*.json"))
    else:
        raise ValueError(f"there is no folder or replay {source}")


def _facts(fit: Fit) -> dict[str, Any]:
    facts: dict[str, Any] = {"played": fit.played, "cut_short": fit.cut_short}
    for key in PARAMETERS:
        estimate = getattr(fit, key)
        facts |= {key: estimate.value, f"{key}_interval": [estimate.low, estimate.high]}
    return facts


def _file_name(name: str) -> str:
    """Names that differ must not share a file, even where file names ignore case."""
    plain = re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")
    mark = hashlib.sha256(name.encode(errors="replace")).hexdigest()[:6]
    return plain if plain == name else f"{plain or 'guest'}_{mark}"
