"""Pictures of evaluations."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from themind import Clock
from themind._plumbing.validation import choose
from themind_experiments.evaluation import Evaluation
from themind_experiments.plots.style import band, finish, new_figure, styled
from themind_experiments.printable import numbered

Evaluations = Evaluation | Sequence[Evaluation] | Mapping[str, Evaluation]


def _listed(given: Evaluations) -> Sequence[Evaluation]:
    """A label stands in for the team's name."""
    if isinstance(given, Mapping):
        return [replace(result, agents=[label]) for label, result in given.items()]
    return [given] if isinstance(given, Evaluation) else given


def _note(counts: Sequence[int], kind: str = "games") -> str:
    least, most = min(counts), max(counts)
    amount = f"{least:,}" if least == most else f"{least:,} to {most:,}"
    return f"Bands: 95% intervals, from {amount} {kind} each."


def _described(result: Evaluation) -> dict[str, Any]:
    """Its settings, with each of the clock's numbers as one value, or as one for each seat."""
    settings = result.settings.model_dump(exclude={"clock", "rewards"})
    for noise in Clock.model_fields:
        values = [getattr(clock, noise) for clock in result.settings.clocks]
        settings[noise] = values[0] if len(set(values)) == 1 else values
    return settings


def _labels(evaluations: Sequence[Evaluation], but: str = "") -> list[str]:
    """Each team's name, and the settings that differ among the evaluations."""
    if not evaluations:
        raise ValueError("there are no evaluations to plot")
    settings = [_described(result) for result in evaluations]
    differing = [
        key
        for key, first in settings[0].items()
        if key != but and any(own[key] != first for own in settings)
    ]
    return [
        ", ".join([result.name, *(f"{key}={own[key]}" for key in differing)])
        for result, own in zip(evaluations, settings, strict=True)
    ]


def _levels_axis(axes: Axes, levels: Sequence[tuple[int, bool]]) -> None:
    ticks = [at for at, (level, _) in enumerate(levels) if level % 3 == 0 or len(levels) <= 12]
    axes.set_xticks(ticks, [f"{'b' * levels[at][1]}{levels[at][0]}" for at in ticks])
    if blind := [at for at, (_, is_blind) in enumerate(levels) if is_blind]:
        axes.axvspan(blind[0] - 0.5, blind[-1] + 0.5, color="#000000", alpha=0.05, linewidth=0)
    axes.set(xlabel="Level (b: blind)" if blind else "Level", ylim=(-0.02, 1.02))
    axes.yaxis.set_major_formatter(PercentFormatter(1))


@styled
def survival(evaluations: Evaluations) -> Figure:
    """The chance to get past each level. The evaluations should share a mode."""
    evaluations = _listed(evaluations)
    axes = (figure := new_figure()).subplots()
    labels, levels = numbered(_labels(evaluations)), evaluations[0].settings.levels
    for result, label in zip(evaluations, labels, strict=True):
        if result.settings.levels != levels:
            raise ValueError("these evaluations cover different levels; plot them apart")
        band(axes, range(len(levels)), [row.survival for row in result.per_level], label)
    _levels_axis(axes, levels)
    axes.set_ylabel("Share of games that get past it")
    return finish(figure, _note([result.games for result in evaluations]))


@styled
def clean_rate(evaluations: Evaluations) -> Figure:
    """The chance to clear each level without a mistake, normal beside blind."""
    evaluations = _listed(evaluations)
    figure, labels = new_figure(9), numbered(_labels(evaluations))
    if not all(result.practice_games for result in evaluations):
        raise ValueError("clean rates come from practice games; evaluate with practice_games > 0")
    for axes, blind in zip(figure.subplots(1, 2, sharey=True), (False, True), strict=True):
        for result, label in zip(evaluations, labels, strict=True):
            rows = [row for row in result.per_level if row.blind == blind and row.clean]
            band(axes, [row.level for row in rows], [row.clean for row in rows], label, marker=".")
        axes.set(title="Blind" if blind else "Normal", xlabel="Level", ylim=(-0.02, 1.02))
        axes.xaxis.set_major_locator(MaxNLocator(12, integer=True))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    figure.axes[0].set_ylabel("Share cleared without a mistake")
    return finish(figure, _note([e.practice_games for e in evaluations], "practice games"))


@styled
def score_against_noise(evaluations: Evaluations, noise: str = "weber") -> Figure:
    """Levels cleared against one of the clock's four numbers. Evaluations share a line only if
    they agree in their team and in every other setting."""
    evaluations = _listed(evaluations)
    noise = choose("noise", noise, Clock.model_fields)
    axes = (figure := new_figure()).subplots()
    lines: dict[str, list[Evaluation]] = {}
    for result, label in zip(evaluations, _labels(evaluations, but=noise), strict=True):
        lines.setdefault(label, []).append(result)
    for label, own in lines.items():
        points = sorted(zip(_varied(own, noise, label), (e.levels for e in own), strict=True))
        band(axes, [x for x, _ in points], [levels for _, levels in points], label, marker=".")
    most = max(len(result.settings.levels) for result in evaluations)
    meaning = Clock.model_fields[noise].description or ""
    axes.set(xlabel=f"{meaning} ({noise})", ylabel=f"Levels cleared, of {most}")
    axes.set_ylim(0, 1.03 * most)
    return finish(figure, _note([result.games for result in evaluations]))


def _varied(line: Sequence[Evaluation], noise: str, label: str) -> list[float]:
    """The noise at each point, leaving out seats that keep a clock of their own."""
    points = ([getattr(clock, noise) for clock in result.settings.clocks] for result in line)
    seats = set(zip(*points, strict=True))
    varied = [seat for seat in seats if len(set(seat)) > 1] or [max(seats)]
    if len(varied) > 1 or len(set(varied[0])) < len(line):
        raise ValueError(f"the evaluations of {label} should each have another {noise}")
    return list(varied[0])
