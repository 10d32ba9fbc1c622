"""Commands that score agents, or show them play."""

import json
import sys
from pathlib import Path
from typing import Any

import click

from themind_experiments.cli.options import (
    COUNT,
    PATH,
    cores_option,
    game_options,
    game_settings,
    refuse_settings_among,
    team_and_settings,
)

_json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, not a table.")


@click.command("eval")
@click.argument("agents", nargs=-1, required=True, metavar="AGENT...")
@game_options
@click.option("--games", type=COUNT, help="[default: 2000, or 20 with a language model]")
@cores_option
@_json_option
def eval_command(
    agents: tuple[str, ...],
    games: int | None,
    seed: int,
    cores: int | None,
    as_json: bool,
    **game: Any,
) -> None:
    """Score one agent in self-play, or one agent per seat."""
    from themind_experiments.evaluation import evaluate
    from themind_experiments.terminal import show_evaluation

    team, settings = team_and_settings(agents, **game)
    result = evaluate(team, games, seed, cores=cores, **settings).to_json()
    if as_json:
        click.echo(json.dumps(result, indent=2))
    else:
        show_evaluation(result)


@click.command("crossplay")
@click.argument("agents", nargs=-1, required=True, metavar="AGENT...")
@game_options
@click.option(
    "--games", type=COUNT, help="For each pair.  [default: 1000, or 20 with a language model]"
)
@cores_option
@_json_option
def crossplay_command(
    agents: tuple[str, ...],
    games: int | None,
    seed: int,
    cores: int | None,
    as_json: bool,
    **game: Any,
) -> None:
    """Score every agent beside every other."""
    from themind_experiments.crossplay import crossplay
    from themind_experiments.terminal import show_crossplay

    refuse_settings_among(agents)
    result = crossplay(agents, None, games, seed, cores, **game_settings(**game)).to_json()
    if as_json:
        click.echo(json.dumps(result, indent=2))
    else:
        show_crossplay(result)


@click.command("watch")
@click.argument("agents", nargs=-1, required=True, metavar="AGENT... | REPLAY.json")
@game_options
@click.option("--gif", type=PATH, help="Write an animation instead of printing.")
@click.option("--counts", is_flag=True, help="In the animation, show each player counting.")
@click.option("--save", type=PATH, help="Also write the game as a replay.")
@click.option("--speed", type=click.FloatRange(0.01, 1000), default=1.0, help="Of the playback.")
def watch_command(
    agents: tuple[str, ...],
    seed: int,
    gif: Path | None,
    counts: bool,
    save: Path | None,
    speed: float,
    **game: Any,
) -> None:
    """Show one game."""
    from themind.live_replay import load_so_far
    from themind_experiments import watching

    _check_outputs(gif, save)
    replayed = len(agents) == 1 and watching.is_replay(agents[0])
    if counts:
        if replayed or save or not gif:
            raise ValueError("--counts takes agents and --gif, and no replay or --save")
        team, settings = team_and_settings(agents, **game)
        watching.save_counting_gif(team, gif, seed, speed, **settings)
        return
    if replayed:
        if game_settings(**game):
            raise ValueError(f"{agents[0]} has been played, so its settings cannot change")
        replay = load_so_far(agents[0])
    else:
        team, settings = team_and_settings(agents, **game)
        replay = watching.record(team, seed, **settings)
    if save:
        replay.save(save)
    if gif:
        watching.save_gif(replay, gif, speed)
    else:
        watching.play_back(replay, speed if sys.stdout.isatty() else None)


def _check_outputs(gif: Path | None, save: Path | None) -> None:
    for path in (gif, save):
        if path and path.exists():
            raise ValueError(f"{path} already exists; choose another name")
        if path and not path.parent.is_dir():
            raise ValueError(f"there is no directory {path.parent}")
    if gif and save and gif.resolve() == save.resolve():
        raise ValueError(f"--save and --gif both name {gif}; give each a file of its own")
    if save and save.suffix.lower() != ".json":
        raise ValueError(f"a replay's name ends in .json, unlike {save}")


@click.command("record")
@click.argument("agents", nargs=-1, required=True, metavar="AGENT... | REPLAYS...")
@game_options
@click.option("--games", type=COUNT, help="[default: 1000, or 20 with a language model]")
@click.option("--id", "dataset_id", help="For minari.load_dataset.  [default: themind/NAME-vN]")
def record_command(
    agents: tuple[str, ...], games: int | None, seed: int, dataset_id: str | None, **game: Any
) -> None:
    """Write a team's games as a Minari dataset, or those of replay files or folders of them."""
    from themind_agents import names
    from themind_agents.loading import BEST
    from themind_experiments import datasets, terminal, watching

    def holds_replays(path: Path) -> bool:
        return not (path / BEST).exists() if path.is_dir() else watching.is_replay(path)

    if all(holds_replays(Path(name)) and name not in names() for name in agents):
        if games is not None or game_settings(**game):
            raise ValueError("replays have been played, so they take no --games and no settings")
        dataset = datasets.record_replays(agents, dataset_id)
    else:
        team, settings = team_and_settings(agents, **game)
        dataset = datasets.record(team, dataset_id, games, seed, **settings)
    size = f"{dataset.total_episodes:,} episodes and {dataset.total_steps:,} steps"
    terminal.show(f"{dataset.id} has {size}, in {Path(dataset.storage.data_path).parent}")


COMMANDS = (eval_command, crossplay_command, watch_command, record_command)
