"""The `themind` command. Each subcommand imports what it needs, so that help answers at once."""

import json
import os
import re
import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

PATH = click.Path(path_type=Path)
Command = Callable[..., Any]


def main() -> None:
    sys.path.append(str(Path.cwd()))  # for agents given as module:attribute
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # our networks are too small to share out
    warnings.formatwarning = lambda message, *_, **__: f"Warning: {message}\n"
    try:
        themind(standalone_mode=False)
    except click.ClickException as error:
        error.show()
        sys.exit(error.exit_code)
    except click.Abort as error:
        advice = str(error.__cause__ or "")
        click.echo(f"Interrupted; {advice}" if advice else "Interrupted.", err=True)
        sys.exit(130)
    except (ValueError, OSError, ModuleNotFoundError) as error:
        if os.environ.get("THEMIND_TRACEBACK"):
            raise
        sys.exit(f"Error: {error}")


@click.group(context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="themind")
def themind() -> None:
    """The Mind as a benchmark for cooperative timing.

    An AGENT is a built-in name (see `themind list`), a run directory, or module:attribute.
    """
    if not {"-h", "--help"} & set(sys.argv):
        from themind.core.jit import announce_compiling

        announce_compiling(lambda message: click.echo(message, err=True))


def game_options(command: Command) -> Command:
    for option in reversed(
        (
            click.option("--players", type=int, help="2, 3 or 4."),
            click.option("--mode", help="campaign, normal or blind."),
            click.option("--clock", help="human, steady or perfect."),
            click.option(
                "--set", "others", multiple=True, metavar="KEY=VALUE", help="Any other setting."
            ),
            click.option("--seed", type=click.IntRange(0), default=0, help="Fixes the deals."),
        )
    ):
        command = option(command)
    return command


def _settings(others: tuple[str, ...], **named: Any) -> dict[str, Any]:
    from themind import Settings
    from themind.validation import suggest
    from themind_experiments.config import changed, parse_overrides

    given = {key: value for key, value in named.items() if value is not None}
    settings = changed(given, parse_overrides(others))
    if key := min(settings.keys() - Settings.model_fields.keys(), default=None):
        raise ValueError(f"unknown setting {key!r}; {suggest(key, Settings.model_fields)}")
    return settings


def _team(agents: tuple[str, ...]) -> Any:
    for agent in agents:
        if re.fullmatch(r"[a-z_.]+=.+", agent) and not Path(agent).exists():
            raise ValueError(f"there is no run {agent}; for a setting, write --set {agent}")
    return list(agents) if len(agents) > 1 else agents[0]


def _show_run(run: Any) -> None:
    from themind_experiments.terminal import show_evaluation

    click.echo(f"The run is in {run.path}")
    show_evaluation(run.evaluation())


@themind.command("train")
@click.argument("config")
@click.argument("overrides", nargs=-1, metavar="[KEY=VALUE]...")
@click.option("--out", type=PATH, help="A new directory for the run.  [default: runs/NAME-N]")
def train_command(config: str, overrides: tuple[str, ...], out: Path | None) -> None:
    """Train a team from a YAML file or a shipped config."""
    from themind_experiments.training import train

    _show_run(train(config, out, overrides))


@themind.command("resume")
@click.argument("run", type=PATH)
def resume_command(run: Path) -> None:
    """Continue an interrupted run."""
    from themind_experiments.run import Run
    from themind_experiments.training import resume

    if Run(run).finished:
        click.echo("This run had already finished, so nothing was trained.", err=True)
    _show_run(resume(run))


@themind.command("eval")
@click.argument("agents", nargs=-1, required=True, metavar="AGENT...")
@game_options
@click.option("--games", default=2000, help="Each is played to its end.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of a table.")
def eval_command(
    agents: tuple[str, ...], games: int, seed: int, as_json: bool, **game: Any
) -> None:
    """Score one agent in self-play, or one agent per seat."""
    from themind_experiments.evaluation import evaluate
    from themind_experiments.terminal import show_evaluation

    result = evaluate(_team(agents), games, seed, **_settings(**game)).to_json()
    click.echo(json.dumps(result, indent=2)) if as_json else show_evaluation(result)


@themind.command("crossplay")
@click.argument("agents", nargs=-1, required=True, metavar="AGENT...")
@game_options
@click.option("--games", default=1000, help="For each pair.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of a table.")
def crossplay_command(
    agents: tuple[str, ...], games: int, seed: int, as_json: bool, **game: Any
) -> None:
    """Score every agent beside every other."""
    from themind_experiments.crossplay import crossplay
    from themind_experiments.terminal import show_crossplay

    result = crossplay(agents, None, games, seed, **_settings(**game)).to_json()
    click.echo(json.dumps(result, indent=2)) if as_json else show_crossplay(result)


@themind.command("benchmark")
@click.argument("agents", nargs=-1, required=True, metavar="AGENT...")
@click.option(
    "--out", type=PATH, help="A new directory for the results.  [default: reports/NAME-N]"
)
@click.option("--games", default=1000, help="In each setting.")
@click.option("--seeds-of", metavar="NAME", help="Treat the agents as training seeds of one.")
def benchmark_command(
    agents: tuple[str, ...], out: Path | None, games: int, seeds_of: str | None
) -> None:
    """Run the published suite, and write a report."""
    from themind_experiments import benchmark, scores, terminal
    from themind_experiments.run import require_unused

    if out:
        require_unused(out)
    with terminal.progress() as bar:
        task = bar.add_task("Playing", total=1)
        played = benchmark.benchmark(agents, games, seeds_of, lambda by: bar.advance(task, by))
    out = benchmark.save(played, out)
    terminal.show("Levels cleared, with 95% intervals", terminal.table(*scores.leaderboard(played)))
    click.echo(f"The report is {out / 'report.html'}")


@themind.command("watch")
@click.argument("agents", nargs=-1, required=True, metavar="AGENT... | REPLAY.json")
@game_options
@click.option("--gif", type=PATH, help="Write an animation instead of printing.")
@click.option("--save", type=PATH, help="Also write the game as a replay.")
@click.option("--speed", type=click.FloatRange(0.01, 1000), default=1.0, help="Of the playback.")
def watch_command(
    agents: tuple[str, ...],
    seed: int,
    gif: Path | None,
    save: Path | None,
    speed: float,
    **game: Any,
) -> None:
    """Show one game."""
    from themind import Replay
    from themind_experiments import watching

    for path in (gif, save):
        if path and path.exists():
            raise ValueError(f"{path} already exists; choose another name")
        if path and not path.parent.is_dir():
            raise ValueError(f"there is no directory {path.parent}")
    if save and save.suffix.lower() != ".json":
        raise ValueError(f"a replay's name ends in .json, unlike {save}")
    if len(agents) == 1 and agents[0].lower().endswith(".json"):
        replay = Replay.load(agents[0])
    else:
        replay = watching.record(_team(agents), seed, **_settings(**game))
    if save:
        replay.save(save)
    if gif:
        watching.save_gif(replay, gif, speed)
    else:
        watching.play_back(replay, speed if sys.stdout.isatty() else None)


@themind.command("sweep")
@click.argument("config")
@click.argument("overrides", nargs=-1, metavar="[KEY=VALUE]...")
@click.option(
    "--out", type=PATH, help="Reuse it to skip finished trials.  [default: runs/sweep-NAME]"
)
@click.option(
    "--jobs", type=click.IntRange(1, 1024), help="Local trials at once.  [default: one per core]"
)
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

    def announce(trial: sweep.Trial) -> None:
        outcome = f"failed: {trial.error}" if trial.error else "done"
        click.echo(f"{trial.run.path} {outcome}", err=True)

    ray = address or ("local" if use_ray else None)
    trials = sweep.sweep(config, out, overrides, jobs, ray, announce)
    terminal.show(terminal.table(*sweep.summary(trials)))
    if failed := sum(trial.error is not None for trial in trials):
        raise ValueError(f"{failed} of {len(trials)} trials failed; run this again to retry them")


@themind.command("tune")
@click.argument("agent", type=click.Choice(["sync", "expert", "sacrifice"], case_sensitive=False))
@click.option("--generations", type=click.IntRange(1, 10_000), default=12)
@click.option("--games", default=512, help="For each candidate.")
def tune_command(agent: str, generations: int, games: int) -> None:
    """Search for a script's numbers, and print them as JSON."""
    from themind_experiments.tuning import Effort, tune

    click.echo(json.dumps({agent: dict(tune(agent, Effort(generations, games)))}, indent=1))


@themind.command("list")
def list_command() -> None:
    """Name the built-in agents, configs and sweeps."""
    from themind_agents import names
    from themind_experiments.config import CONFIGS, shipped
    from themind_experiments.sweep import SWEEPS

    lists = {"Agents": names(), "Configs": shipped(CONFIGS), "Sweeps": shipped(SWEEPS)}
    for kind, entries in lists.items():
        click.echo(click.wrap_text(f"{kind}: {', '.join(entries)}", subsequent_indent="  "))
