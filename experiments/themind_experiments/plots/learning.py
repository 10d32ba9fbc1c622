"""Pictures of training runs."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter

from themind import Array
from themind._plumbing.validation import suggest
from themind_experiments.arguments import listed
from themind_experiments.evaluation.statistics import (
    Estimate,
    across_seeds,
    mean_alone,
    proportion,
    student,
)
from themind_experiments.plots.style import band, finish, new_figure, styled
from themind_experiments.training.run import Run

SCORES = ("levels_mean", "win_rate")  # the metrics that depend on the deals of a check

Runs = str | Path | Iterable[str | Path]


class Curve(NamedTuple):
    x: Array
    estimates: Array  # a row of value, low and high for each x

    def on(self, grid: Array) -> Array:
        return np.transpose([np.interp(grid, self.x, column) for column in self.estimates.T])


@styled
def learning_curves(
    runs: Mapping[str, Runs] | Runs,
    metric: str = "levels_mean",
    x: str = "steps",
) -> Figure:
    """For each label, the mean over its runs, which should be seeds of one config.

    Without labels, each run is a line of its own.
    """
    if not isinstance(runs, Mapping):
        runs = {str(path): path for path in listed(runs)}
    axes = (figure := new_figure()).subplots()
    most_levels = 0
    seed_counts: set[int] = set()
    for label, paths in runs.items():
        seeds = [Run(path) for path in listed(paths)]
        if not seeds:
            raise ValueError(f"{label} has no runs")
        curves = [_curve(run, metric, x) for run in seeds]
        levels = len(seeds[0].config().env.levels)
        most = {"levels_mean": levels, "win_rate": 1}.get(metric)
        grid = min(curves, key=lambda curve: curve.x[-1]).x
        points = np.stack([curve.on(grid) for curve in curves], axis=1)
        band(axes, grid, [_mean(point, most) for point in points], label, marker=".")
        most_levels = max(most_levels, levels)
        seed_counts.add(len(seeds))

    names = {
        "steps": "Game steps",
        "seconds": "Seconds",
        "win_rate": "Share of games won",
        "levels_mean": f"Levels cleared, of {most_levels}",
    }
    axes.set(xlabel=names.get(x, x), ylabel=names.get(metric, metric))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    if metric == "win_rate":
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    return finish(figure, _note(metric, seed_counts))


def _note(metric: str, seed_counts: set[int]) -> str:
    over = ["the games of each check"] if metric in SCORES else []
    if max(seed_counts, default=1) > 1:
        over.append(f"{' or '.join(map(str, sorted(seed_counts)))} seeds")
    return f"Bands: 95% intervals, over {' and '.join(over)}." if over else "One seed: no interval."


def _curve(run: Run, metric: str, x: str) -> Curve:
    config, logged = run.config(), run.metrics()
    games, levels = config.evaluation.check_games, len(config.env.levels)
    columns = sorted({column for row in logged for column in row})
    for column in (metric, x):
        if column not in columns:
            advice = suggest(column, columns) if columns else "it has logged nothing"
            raise ValueError(f"{run.path} is a run without {column}; {advice}")

    def estimate(row: dict[str, float]) -> Estimate:
        value = row[metric]
        if metric == "win_rate":
            return proportion(value * games, games)
        if metric != "levels_mean":
            return Estimate(value, value, value)
        if "levels_low" in row:
            return Estimate(value, row["levels_low"], row["levels_high"])
        return mean_alone(value, games, levels)  # a run of format 1

    rows = [row for row in logged if metric in row and x in row]
    return Curve(np.array([row[x] for row in rows]), np.array([estimate(row) for row in rows]))


def _mean(seeds: Array, most: float | None) -> Estimate:
    estimates = [Estimate(*seed) for seed in seeds]
    if most is not None:
        return across_seeds(estimates, most)
    values = np.array([estimate.value for estimate in estimates])
    mean = values.mean()  # a loss has no bounds, and no luck of the deal
    arm = student(len(values)) * values.std() / max(len(values) - 1, 1) ** 0.5
    return Estimate(mean, mean - arm, mean + arm)
