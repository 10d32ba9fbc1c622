"""Results as tables for the terminal. They take the JSON forms, so stored results print too."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.progress import Progress
from rich.table import Table
from rich.text import Text

from themind_experiments.evaluation import team_name
from themind_experiments.evaluation.statistics import Estimate
from themind_experiments.printable import printable

UNREADABLE = "Unreadable replies"


def _text(words: str) -> Text:
    return Text(printable(words))


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> Table:
    """Cells are plain text: a name such as `[red]` is not markup."""
    result = Table(box=box.SIMPLE_HEAD)
    for place, heading in enumerate(header):
        result.add_column(_text(heading), justify="right" if place else "left", overflow="fold")
    for row in rows:
        result.add_row(*map(_text, row))
    return result


def show(*parts: Table | str) -> None:
    """Print tables, and strings of one line each."""
    console = Console(highlight=False, markup=False, emoji=False)
    if not console.is_terminal:
        console.width = 400  # a file or a pipe has no edge to wrap at
    for part in parts:
        console.print(_text(part) if isinstance(part, str) else part)


def progress(quiet: bool = False) -> Progress:
    return Progress(console=Console(stderr=True), disable=quiet)


def _describe(settings: Mapping[str, Any]) -> str:
    clock = settings["clock"]
    if isinstance(clock, Mapping):
        clock = f"({', '.join(f'{key}={value:g}' for key, value in clock.items())})"
    elif not isinstance(clock, str):
        clock = "per-seat"
    return (
        f"{settings['players']} players, {settings['mode']}, {clock} clock, "
        f"max_signals={settings['max_signals']}"
    )


def show_evaluation(result: Mapping[str, Any]) -> None:
    def number(name: str) -> str:
        return Estimate(result[f"{name}_mean"], *result[f"{name}_interval"]).number()

    def percent(row: Mapping[str, Any], name: str) -> str:
        return "-" if row[name] is None else Estimate(row[name], *row[f"{name}_interval"]).percent()

    levels = [
        (
            f"blind {row['level']}" if row["blind"] else str(row["level"]),
            percent(row, "survival"),
            percent(row, "clean_rate"),
        )
        for row in result["per_level"]
    ]
    team = team_name(result["agents"])
    totals = [
        ("Win rate", percent(result, "win_rate")),
        (f"Levels cleared, of {len(levels)}", number("levels")),
        ("Levels without a mistake", number("clean_levels")),
        ("Mistakes", number("mistakes")),
    ]
    if result["truncated"]:
        totals.append(("Games cut short", f"{result['truncated']:,}"))
    if "replies" in result:
        totals.append((UNREADABLE, _share(result["unreadable"], result["replies"])))
    show(
        f"{team}: {_describe(result['settings'])}",
        table(("Level", "Gets past it", "Clears it without a mistake"), levels),
        table((f"{result['games']:,} games", "Mean (95% interval)"), totals),
    )


def show_crossplay(result: Mapping[str, Any]) -> None:
    def matrix(cell: Callable[..., str], *keys: str) -> Table:
        rows = zip(result["agents"], *(result[key] for key in keys), strict=True)
        header = ("One seat \\ the others", *result["partners"])
        return table(header, ([agent, *map(cell, *values)] for agent, *values in rows))

    show(
        f"Levels cleared, with 95% intervals: {_describe(result['settings'])}",
        matrix(lambda mean, ends: Estimate(mean, *ends).number(), "levels_mean", "levels_interval"),
    )
    if any(map(any, result["truncated"])):
        show(f"Games cut short, of {result['games']:,}", matrix("{:,}".format, "truncated"))
    if "replies" in result:
        show(UNREADABLE, matrix(_share, "unreadable", "replies"))


def _share(part: int, whole: int) -> str:
    return f"{part:,} of {whole:,}" if whole else "-"
