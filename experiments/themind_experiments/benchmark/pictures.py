"""One picture for each track, and one of survival by level."""

from collections.abc import Callable, Mapping
from functools import partial
from itertools import product

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MultipleLocator, PercentFormatter

from themind import MAX_LEVEL
from themind._plumbing.validation import choose
from themind_agents.partners import FAMILIES
from themind_experiments.benchmark import suite
from themind_experiments.benchmark.entries import Entry, Scores
from themind_experiments.benchmark.suite import CLOCKS, PLAYERS, SIGNALS
from themind_experiments.benchmark.tables import amount, signals
from themind_experiments.evaluation.statistics import mean_of
from themind_experiments.plots import COLOURS, new_figure, styled

Series = Mapping[str, Callable[[Entry, int], Scores | None]]
MARKERS = "osD^v"
LONGEST_NAME = 30


def track(name: str, entries: list[Entry], players: tuple[int, ...] = PLAYERS) -> Figure:
    """A panel for each player count and a row for each entry, with new entries in bold."""
    name = choose("track", name, suite.TRACKS)
    series: Series
    if name == suite.STRANGERS:
        series = {family: partial(_family, family) for family in FAMILIES}
    elif name == suite.CROSS_PLAY:
        kinds = {"with itself": Entry.with_itself, "with other seeds": Entry.at}
        series = {
            f"{signals(count)}, {kind}": partial(_among_seeds, count, pick)
            for count, (kind, pick) in product((0, SIGNALS), kinds.items())
        }
    else:
        count = SIGNALS if name == suite.CONVENTIONS else 0
        series = {f"{clock} clock": partial(_campaign, count, clock) for clock in CLOCKS}
    return _dots(series, entries, players, with_steps=name == suite.CONVENTIONS)


@styled
def survival(entries: list[Entry]) -> Figure:
    """The share of campaigns that get past each level, with the human clock."""
    figure, levels = new_figure(11, 5.5), np.arange(1, 2 * MAX_LEVEL + 1)
    panels, lines = figure.subplots(2, len(PLAYERS), sharex=True, sharey=True), {}
    for axes, (count, players) in zip(panels.flat, product((0, SIGNALS), PLAYERS), strict=True):
        for entry in entries:
            if scores := entry.at(suite.campaign(players, count)):
                share, low, high = np.transpose([mean_of(scores.table >= n, 1) for n in levels])
                (line,) = axes.plot(levels, share)
                lines[_name(entry)] = line
                axes.fill_between(levels, low, high, color=line.get_color(), alpha=0.2, lw=0)
        axes.axvspan(MAX_LEVEL + 0.5, levels[-1] + 0.5, color="black", alpha=0.05, lw=0)
        axes.set(title=f"{players} players, {signals(count)}", ylim=(-0.02, 1.02))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.xaxis.set_major_locator(MultipleLocator(6))
    figure.supxlabel("Level of 24; the shaded half is blind", fontsize="medium")
    figure.supylabel("Campaigns that get past it (95% interval)", fontsize="medium")
    figure.legend(list(lines.values()), list(lines), loc="outside right upper")
    return figure


@styled
def _dots(
    series: Series, entries: list[Entry], players: tuple[int, ...], with_steps: bool
) -> Figure:
    shown = [e for e in entries if any(pick(e, n) for pick, n in product(series.values(), players))]
    height = 1.3 + len(shown) * (0.2 + 0.035 * len(series))
    figure = new_figure(max(3.7 * len(players), 8), height)
    marks, most = {}, 0.0
    panels = figure.subplots(1, len(players), sharex=True, sharey=True, squeeze=False)[0]
    shifts = np.linspace(-0.07, 0.07, len(series)) * (len(series) - 1)
    for axes, n in zip(panels, players, strict=True):
        for at, (label, pick) in enumerate(series.items()):
            rows = {row: scores for row, entry in enumerate(shown) if (scores := pick(entry, n))}
            if not rows:
                continue
            value, low, high = np.transpose([scores.estimate() for scores in rows.values()])
            places, most = np.array(list(rows)) + shifts[at], next(iter(rows.values())).most
            axes.hlines(places, low, high, color=COLOURS[at], lw=1.2)
            style = {"marker": MARKERS[at], "color": COLOURS[at], "ms": 4.5, "ls": ""}
            (marks[label],) = axes.plot(value, places, clip_on=False, **style)
        for row in range(0, len(shown), 2):
            axes.axhspan(row - 0.5, row + 0.5, color="black", alpha=0.04, lw=0)
        axes.set_title(f"{n} players")
        axes.tick_params(axis="y", length=0)
    panels[0].set(xlim=(0, most), ylim=(len(shown) - 0.5, -0.5), xticks=np.linspace(0, most, 5))
    names = [
        f"{_name(entry)}, {amount(entry.steps)} steps"
        if with_steps and entry.steps
        else _name(entry)
        for entry in shown
    ]
    panels[0].set_yticks(range(len(shown)), names)
    for entry, text in zip(shown, panels[0].get_yticklabels(), strict=True):
        text.set_fontweight("normal" if entry.stored else "bold")
    figure.supxlabel(f"Levels cleared of {most:g}; lines are 95% intervals", fontsize="medium")
    figure.legend(list(marks.values()), list(marks), loc="outside upper center", ncols=len(marks))
    return figure


def _name(entry: Entry) -> str:
    name = entry.name
    return name if len(name) <= LONGEST_NAME else f"{name[:14]}…{name[-15:]}"


def _family(family: str, entry: Entry, players: int) -> Scores | None:
    return entry.families(players).get(family)


def _among_seeds(
    max_signals: int, pick: Callable[[Entry, suite.Cell], Scores | None], entry: Entry, players: int
) -> Scores | None:
    return pick(entry, suite.among_seeds(players, max_signals))


def _campaign(max_signals: int, clock: str, entry: Entry, players: int) -> Scores | None:
    return entry.at(suite.campaign(players, max_signals, clock))
