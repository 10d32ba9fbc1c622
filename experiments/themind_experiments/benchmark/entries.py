"""An entry of the leaderboard: one agent, or several seeds of a method, scored deal by deal."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from themind import MAX_LEVEL, Array
from themind_agents.partners import FAMILIES, HELD_OUT
from themind_experiments.benchmark.playing import BUILT_IN, RAW, UNSTATED
from themind_experiments.benchmark.suite import SEEDS, Cell, beside
from themind_experiments.evaluation.statistics import Estimate, difference, mean_of


class Scores(NamedTuple):
    table: Array  # (seeds, deals)
    most: float
    minutes: float  # of table time, in a mean game

    def estimate(self) -> Estimate:
        return mean_of(self.table, self.most)

    def over(self, unit: float) -> "Scores":
        return self._replace(table=self.table / unit)

    def less(self, other: "Scores") -> Estimate:
        """On the deals that both have played."""
        deals = min(self.table.shape[1], other.table.shape[1])
        return difference(self.table[:, :deals], other.table[:, :deals], self.most)


@dataclass(frozen=True)
class Entry:
    name: str
    division: str
    steps: int | None  # of training, for each seed
    seeds: list[int | None]
    scores: dict[Cell, Array]  # (seeds, deals), or in cross-play (seeds, partner's seeds, deals)
    minutes: dict[Cell, Array]  # the same, with the mean over the deals
    made_by: str = ""  # the command that trained it
    stored: bool = False

    def at(self, cell: Cell) -> Scores | None:
        """None if it was not played. In cross-play, beside the method's other seeds."""
        if cell not in self.scores:
            return None
        scores, minutes = self.scores[cell], self.minutes[cell]
        if cell.partner == SEEDS:
            scores, minutes = _jackknifed(scores), minutes[~np.eye(len(minutes), dtype=bool)]
        return Scores(scores, cell.levels, float(minutes.mean()))

    def with_itself(self, cell: Cell) -> Scores | None:
        """Each seed beside its own copies, on the deals of a cross-play cell."""
        if cell not in self.scores:
            return None
        minutes = self.minutes[cell].diagonal().mean()
        return Scores(self.scores[cell].diagonal().T, cell.levels, float(minutes))

    def families(self, players: int, units: Mapping[Cell, float] = {}) -> dict[str, Scores]:
        """The mean beside each family, with each cell's scores in its unit, if it has one."""
        members: dict[str, list[Scores]] = {}
        for partner in HELD_OUT.values():
            cell = beside(players, partner.name)
            if scores := self.at(cell):
                members.setdefault(partner.family, []).append(scores.over(units.get(cell, 1)))
        return {family: _mean(members[family]) for family in FAMILIES if family in members}

    def strangers(self, players: int, units: Mapping[Cell, float] = {}) -> Scores | None:
        """Every family counts the same, so none may be missing."""
        families = self.families(players, units)
        return _mean(list(families.values())) if len(families) == len(FAMILIES) else None

    def worst_family(self, players: int) -> Scores | None:
        families = self.families(players).values()
        return min(families, key=lambda s: s.table.mean()) if self.strangers(players) else None


def entries_of(games: pd.DataFrame) -> list[Entry]:
    """From what `benchmark` returned."""
    return [_entry(str(name), own) for name, own in games.groupby("agent", sort=False)]


def _entry(name: str, games: pd.DataFrame) -> Entry:
    runs = games.drop_duplicates("run")
    scores, minutes = {}, {}
    for key, played in games.groupby(list(Cell._fields), sort=False):
        players, mode, clock, max_signals, partner = key
        cell = Cell(int(players), mode, clock, int(max_signals), partner)
        shape = (len(runs), len(runs), -1) if partner == SEEDS else (len(runs), -1)
        scores[cell] = played[cell.score].to_numpy(np.uint8).reshape(shape)
        minutes[cell] = played["minutes"].to_numpy().reshape(shape).mean(axis=-1)
    division = min(runs["division"], key=[BUILT_IN, UNSTATED, RAW].index)
    steps = None if runs["steps"].isna().any() else int(runs["steps"].mean())
    seeds = [None if pd.isna(seed) else int(seed) for seed in runs["seed"]]
    return Entry(name, division, steps, seeds, scores, minutes)


def _mean(parts: list[Scores]) -> Scores:
    tables, _, minutes = zip(*parts, strict=True)
    return Scores(np.mean(tables, axis=0), MAX_LEVEL, float(np.mean(minutes)))


def _jackknifed(scores: Array) -> Array:
    """(seeds, deals) scores of unlike pairs, whose rows differ as independent seeds' would.

    A seed is also the others' partner, so plain rows would hide half of its effect.
    """
    seeds = len(scores)
    unlike = ~np.eye(seeds, dtype=bool)
    by_deal, by_pair = scores[unlike].mean(axis=0), scores.mean(axis=2) * unlike
    if seeds == 2:  # one pairing says nothing of how pairings differ
        return by_deal + np.array([[-MAX_LEVEL], [MAX_LEVEL]])
    others = by_pair.sum() - by_pair.sum(axis=0) - by_pair.sum(axis=1)
    left_out = others / ((seeds - 1) * (seeds - 2))
    return by_deal + (seeds - 1) * (by_deal.mean() - left_out)[:, None]
