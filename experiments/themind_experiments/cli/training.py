"""Commands that train."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING

import click

from themind_experiments.cli.options import PATH
from themind_experiments.printable import printable

if TYPE_CHECKING:
    from themind_experiments.sweep import Trial
    from themind_experiments.training.run import Run

_overrides_argument = click.argument("overrides", nargs=-1, metavar="[KEY=VALUE]...")
_jobs_option = click.option(
    "--jobs", type=click.IntRange(1, 1024), help="Local trials at once.  [default: one per core]"
)


def _show_run(run: "Run") -> None:
    from themind_experiments.terminal import show_evaluation

    click.echo(printable(f"The run is in {run.path}"))
    show_evaluation(run.evaluation())


def _announce(trial: "Trial") -> None:
    outcome = f"failed: {trial.error}" if trial.error else "done"
    click.echo(printable(f"{trial.run.path} {outcome}"), err=True)


@click.command("train")
@click.argument("config")
@_overrides_argument
@click.option("--set", "others", multiple=True, hidden=True)  # as `eval` spells it
@click.option("--out", type=PATH, help="A new directory for the run.  [default: runs/NAME-N]")
def train_command(
    config: str, overrides: tuple[str, ...], others: tuple[str, ...], out: Path | None
) -> None:
    """Train a team from a YAML file or a shipped config, or train a run further."""
    from themind_experiments.sweep import COPLAYS
    from themind_experiments.training import train
    from themind_experiments.typed import shipped

    if config in shipped(COPLAYS) and not Path(config).exists():
        raise ValueError(f"{config} needs a population first; run: themind coplay {config}")
    _show_run(train(config, out, overrides + others))


@click.command("resume")
@click.argument("run", type=PATH)
@click.argument("changes", nargs=-1, metavar="")
def resume_command(run: Path, changes: tuple[str, ...]) -> None:
    """Continue an interrupted run."""
    from themind_experiments.training import resume
    from themind_experiments.training.run import Run

    if not all("=" in change and not Path(change).exists() for change in changes):
        raise ValueError("resume takes one run at a time")
    if changes:
        advice = shlex.join(["themind", "train", str(run), *changes])
        raise ValueError(f"resume takes a run as it was; to train it further: {advice}")
    if Run(run).finished:
        click.echo("This run had already finished, so nothing was trained.", err=True)
    _show_run(resume(run))


@click.command("sweep")
@click.argument("config")
@_overrides_argument
@click.option(
    "--out", type=PATH, help="Reuse it to skip finished trials.  [default: runs/sweep-NAME]"
)
@_jobs_option
@click.option("--ray", "use_ray", is_flag=True, help="Run on a local Ray instance.")
@click.option("--address", help="Run on the Ray cluster at this address.")
def sweep_command(
    config: str,
    overrides: tuple[str, ...],
    out: Path | None,
    jobs: int | None,
    use_ray: bool,
    address: str | None,
) -> None:
    """Train a grid of settings and seeds."""
    from themind_experiments import sweep, terminal

    ray = address or ("local" if use_ray else None)
    trials = sweep.sweep(config, out, overrides, jobs, ray, _announce)
    terminal.show(terminal.table(*sweep.summary(trials)))
    if failed := sum(trial.error is not None for trial in trials):
        raise ValueError(f"{failed} of {len(trials)} trials failed; run this again to retry them")


@click.command("coplay")
@click.argument("config")
@_overrides_argument
@click.option("--out", type=PATH, help="Reuse it to go on.  [default: runs/coplay-NAME]")
@_jobs_option
def coplay_command(
    config: str, overrides: tuple[str, ...], out: Path | None, jobs: int | None
) -> None:
    """Train a population, then one agent beside all of it."""
    from themind_experiments.sweep import coplay

    _show_run(coplay(config, out, overrides, jobs, _announce))


COMMANDS = (train_command, resume_command, sweep_command, coplay_command)
