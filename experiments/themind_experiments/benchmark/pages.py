"""The tables of docs/results.md and docs/benchmark.md, from the stored results."""

from collections.abc import Callable
from functools import cache
from typing import Any

from themind_agents.partners import HELD_OUT
from themind_experiments.benchmark import reference, suite, tables
from themind_experiments.benchmark.sheets import MISSING, Sheet, markdown_table

_stored = cache(reference.stored_entries)


def _page(sheet: Callable[..., Sheet], *arguments: Any) -> Callable[[], str]:
    return lambda: markdown_table(sheet(_stored(), *arguments))


leaderboard_2p, leaderboard_3p, leaderboard_4p = (_page(tables.leaderboard, n) for n in (2, 3, 4))
strangers_2p, strangers_3p, strangers_4p = (_page(tables.strangers, n) for n in (2, 3, 4))
timing, conventions = (_page(tables.self_play, count) for count in (0, suite.SIGNALS))
blind_mode, cross_play = _page(tables.blind_mode), _page(tables.cross_play)


def headline() -> str:
    """The README's table: a few entries with two players, without intervals."""
    shown = ("generalist", "raw-2p", "quickstart", "raw-mappo", "adaptive-2p", "expert", "counter")
    columns = {name: pick for name, pick in tables.HEADLINES.items() if name != "Worst family"}
    by_name, rows = {entry.name: entry for entry in _stored()}, []
    for entry in (by_name[name] for name in shown if name in by_name):
        scores = [pick(entry, 2) for pick in columns.values()]
        means = [f"{own.table.mean():.1f}" if own else MISSING for own in scores]
        rows.append([entry.name, entry.division, *means])
    return _table(["Agent", "Division", *columns], rows, labels=2)


def entries() -> str:
    rows = []
    for entry in _stored():
        seeds = ", ".join(str(seed) for seed in entry.seeds if seed is not None) or MISSING
        steps = tables.amount(entry.steps)
        rows.append([entry.name, entry.division, steps, seeds, entry.made_by or MISSING])
    return _table(["Entry", "Division", "Steps", "Training seeds", "Made by"], rows, labels=5)


def test_partners() -> str:
    rows = [[p.name, p.family, str(p.max_signals), p.habits] for p in HELD_OUT.values()]
    return _table(["Partner", "Family", "Signals", "Habits"], rows, labels=4)


def best_known() -> str:
    best, rows = reference.best_known(_stored()), []
    for name in HELD_OUT:
        tuned = reference.specialists().get(name, {})
        known = [best[suite.beside(players, name)] for players in suite.PLAYERS]
        cells = [
            f"{levels:.2f}" if by == reference.SPECIALIST else f"{levels:.2f} ({by})"
            for levels, by in known
        ]
        rows.append([name, tuned.get("origin", MISSING), tables.amount(tuned.get("steps")), *cells])
    return _table(
        ["Partner", "Specialist's origin", "Further steps", "2p", "3p", "4p"], rows, labels=2
    )


def _table(header: list[str], rows: list[list[str]], labels: int) -> str:
    return markdown_table(Sheet("", "", header, rows, labels))
