"""The published suite, and its leaderboard."""

from themind._plumbing.extras import require

require("plots")

from themind_experiments.benchmark.entries import Entry, entries_of  # noqa: E402
from themind_experiments.benchmark.playing import benchmark  # noqa: E402
from themind_experiments.benchmark.reference import stored_entries  # noqa: E402
from themind_experiments.benchmark.report import save  # noqa: E402
from themind_experiments.benchmark.suite import SUITE, SUITE_VERSION, TRACKS, Cell  # noqa: E402

__all__ = [
    "SUITE",
    "SUITE_VERSION",
    "TRACKS",
    "Cell",
    "Entry",
    "benchmark",
    "entries_of",
    "save",
    "stored_entries",
]
