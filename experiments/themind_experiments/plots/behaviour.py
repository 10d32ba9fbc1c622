"""Pictures of how agents play."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter, ScalarFormatter

from themind import Replay
from themind_experiments.evaluation.statistics import Z
from themind_experiments.plots.style import COLOURS, band, finish, new_figure, styled

MEDIANS = "Lines: medians over games. Bands: their 95% intervals."
FEWEST_GAMES = 6  # the range of fewer holds their median less than 95 times in 100
SILENCES_PER_POINT = 3

Traces: TypeAlias = Mapping[str, pd.DataFrame] | pd.DataFrame


def _labelled(traces: Traces) -> Mapping[str, pd.DataFrame]:
    return {"the team": traces} if isinstance(traces, pd.DataFrame) else traces


def _medians(axes: Axes, by_game: pd.Series, label: str) -> None:
    """Its index is (x, game). The interval runs between two ranks, so it assumes no shape."""
    points = {}
    for x, values in by_game.groupby(level=0):
        if (games := len(values)) >= FEWEST_GAMES:
            rank, ranked = max(int((games - 1 - Z * games**0.5) / 2), 0), np.sort(values)
            points[x] = np.median(ranked), ranked[rank], ranked[-1 - rank]
    band(axes, list(points), list(points.values()), label, marker=".")


@styled
def wait_against_gap(traces: Traces, widest: int = 30) -> Figure:
    """The waits chosen for face-up cards."""
    axes = (figure := new_figure()).subplots()
    for label, trace in _labelled(traces).items():
        plays = trace[(trace["action"] == "play") & ~trace["blind"] & (trace["gap"] <= widest)]
        _medians(axes, plays.groupby(["gap", "game"])["wait"].median(), label)
    axes.set_yscale("symlog", linthresh=2, linscale=0.5)
    axes.set_yticks([0, 1, 2, 5, 10, 20, 50, 100, 200])
    axes.yaxis.set_major_formatter(ScalarFormatter())
    axes.set(xlabel="Gap from the pile to one's lowest card", ylim=(-0.2, 230))
    axes.set_ylabel("Own counts waited (log scale from 2)")
    return finish(figure, MEDIANS)


@styled
def tempo_convergence(traces: Traces, silences: int = 60) -> Figure:
    """How much longer the slowest player really waits than the fastest would for the same gap.

    A line ends where a tenth of the games have, so trace with `practice=True`.
    """
    axes = (figure := new_figure()).subplots()
    for label, trace in _labelled(traces).items():
        timed = trace[trace["pace"].notna()]
        real = (timed["tempo"] + timed["pace"]).groupby([timed["silence"], timed["game"]])
        apart = np.expm1(real.max() - real.min())[real.count() > 1].rename("apart").reset_index()
        # Games that last are those whose tempos agree, which would pass for convergence.
        most_last = apart.groupby("game")["silence"].max().quantile(0.1)
        apart = apart[apart["silence"] < min(silences, most_last + 1)]
        # The first silence stands alone: it shows how far apart players start.
        point = -(-apart["silence"] // SILENCES_PER_POINT) * SILENCES_PER_POINT
        _medians(axes, apart.groupby([point, "game"])["apart"].first(), label)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.set(xlabel="Table events so far", ylim=(0, None))
    axes.set_ylabel("Slowest player's extra wait, same gap")
    return finish(figure, MEDIANS)


@styled
def timeline(replay: Replay, levels: slice = slice(0, 4)) -> Figure:
    """Cards, mistakes, stops and stars against hidden time, for a slice of the levels played."""
    deals = [at for at, event in enumerate(replay.events) if event.kind == "deal"]
    spans = list(zip(deals, [*deals[1:], None], strict=True))[levels]
    if not spans:
        raise ValueError(f"this game has only {len(deals)} levels")
    axes = (figure := new_figure(10, 4)).subplots()

    def mark(
        label: str, time: float, height: float, marker: str, colour: str, **style: Any
    ) -> None:
        axes.plot(time, height, marker, color=colour, label=label, clip_on=False, **style)

    for first, end in spans:
        deal, *events = replay.events[first:end]
        axes.axvline(deal.time, color="#bbbbbb", linewidth=1, linestyle="-")
        axes.text(
            deal.time, 104, f" {'b' if deal.table.blind else 'L'}{deal.table.level}", fontsize=9
        )
        for event in events:
            colour = COLOURS[event.seat or 0]
            if event.card:
                mark(f"player_{event.seat}", event.time, event.card, "o", colour)
            for seat, card in event.set_aside:
                mark("set aside", event.time, card, "o", COLOURS[seat], fillstyle="none")
            if event.mistake:
                mark("mistake", event.time, event.card or 0, "x", "#d50000", markersize=13)
            if event.kind == "stop":
                mark("stop", event.time, -5, "s", "#555555", markersize=4)
            if event.kind == "star":
                mark("star", event.time, -5, "*", "#c79a00", markersize=13)
    axes.set(xlabel="Table time, in counts", ylabel="Card, 1 to 100", ylim=(-10, 110))
    return finish(
        figure, "One game, so there are no intervals. L: a level is dealt; b: a blind one."
    )
