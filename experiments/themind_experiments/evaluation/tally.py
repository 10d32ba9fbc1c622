"""Adding up the results of games."""

import numpy as np

from themind import MAX_LEVEL, Array, Settings
from themind_experiments.evaluation.statistics import Estimate, proportion


def cleanly_cleared(results: Array, settings: Settings) -> Array:
    """(games, levels) booleans."""
    bits = np.array([level - 1 + MAX_LEVEL * blind for level, blind in settings.levels])
    cleared = np.arange(len(bits)) < results["levels_cleared"][:, None]
    flawed = (results["flawed_levels"][:, None] >> bits) & 1
    return cleared & (flawed == 0)


class Tally:
    """Keeps only counts of the results, so memory does not grow with the number of games."""

    def __init__(self, table: Settings) -> None:
        self._table, levels = table, len(table.levels)
        self.wins = self.truncated = self.replies = self.unreadable = 0
        self.clean_by_level = np.zeros(levels, np.int64)
        # Entry n of each is the number of games that had n.
        self.levels = np.zeros(levels + 1, np.int64)
        self.clean_levels = np.zeros(levels + 1, np.int64)
        self.mistakes = np.zeros(table.players * MAX_LEVEL * (levels + 1), np.int64)

    def add(self, results: Array) -> None:
        clean = cleanly_cleared(results, self._table)
        self.wins += int(results["won"].sum())
        self.truncated += int(results["truncated"].sum())
        self.replies += int(results["replies"].sum())
        self.unreadable += int(results["unreadable"].sum())
        self.clean_by_level += clean.sum(axis=0)
        np.add.at(self.levels, results["levels_cleared"], 1)
        np.add.at(self.clean_levels, clean.sum(axis=1), 1)
        np.add.at(self.mistakes, results["mistakes"], 1)

    def survivors(self) -> list[int]:
        """How many games got past each level."""
        return (self.levels.sum() - self.levels.cumsum())[:-1].tolist()

    def clean_rates(self) -> list[Estimate | None]:
        pairs = zip(self.clean_by_level.tolist(), self.survivors(), strict=True)
        return [proportion(clean, played) if played else None for clean, played in pairs]
