"""Commands behind the leaderboard."""

import json
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import click

from themind_experiments.cli.options import COUNT, PATH

TUNED = ("sync", "sync-novice", "expert", "expert-novice", "sacrifice")


@click.command("benchmark")
@click.argument("agents", nargs=-1, required=True, metavar="AGENT...")
@click.option(
    "--out", type=PATH, help="A new directory for the results.  [default: reports/NAME-N]"
)
@click.option(
    "--track",
    "tracks",
    multiple=True,
    help="timing, conventions, cross-play or strangers.  [default: all that apply]",
)
@click.option("--players", type=int, multiple=True, help="2, 3 or 4.  [default: all three]")
@click.option(
    "--games",
    type=COUNT,
    help="In each setting.  [default: 1000 in self-play, 250 for each partner]",
)
@click.option("--seeds-of", metavar="NAME", help="Treat the agents as training seeds of one.")
@click.option("--division", help="raw or built-in, for an agent that does not tell.")
@click.option("--steps", type=COUNT, help="Game steps of training, likewise.")
@click.option("--cores", type=int, help="To play on.  [default: all, or one for your own code]")
@click.option(
    "--store",
    metavar="COMMAND",
    help="Put the results among the stored ones, as made by this command, and write no report.",
)
def benchmark_command(
    agents: tuple[str, ...], out: Path | None, store: str | None, **choices: Any
) -> None:
    """Run the published suite, and write a report that sets the agents beside ours."""
    from themind_experiments import benchmark, terminal
    from themind_experiments.benchmark import reference, report, tables

    def play() -> Any:
        with terminal.progress() as bar:
            task = bar.add_task("Playing", total=1)
            return benchmark.benchmark(agents, advance=partial(bar.advance, task), **choices)

    if store is not None:
        if out or choices["games"]:
            raise ValueError("--store takes the suite's own numbers of games, and no --out")
        for entry in benchmark.entries_of(play()):
            terminal.show(f"Stored {reference.store(replace(entry, made_by=store))}")
        return
    with report.claimed(out, choices["seeds_of"] or Path(agents[0]).resolve().name) as path:
        benchmark.save(games := play(), path)
    entries = reference.with_stored(benchmark.entries_of(games))
    board = tables.leaderboard(entries, games["players"].min())
    terminal.show(board.title, terminal.table(board.header, board.rows), board.note, tables.ABOUT)
    terminal.show(*tables.caveats(games), f"The report is {path / 'report.html'}")


@click.command("tune")
@click.argument("agent", type=click.Choice(TUNED, case_sensitive=False))
@click.option("--generations", type=click.IntRange(1, 10_000), default=12)
@click.option("--games", default=512, help="For each candidate.")
@click.option("--signals/--no-signals", default=None, help="Only that half of the settings.")
def tune_command(agent: str, generations: int, games: int, signals: bool | None) -> None:
    """Search for a script's numbers, and print them as JSON."""
    from themind_experiments.training.tuning import Effort, tune

    found = dict(tune(agent, Effort(generations, games), signals))
    click.echo(json.dumps({agent: found}, indent=1))


COMMANDS = (benchmark_command, tune_command)
