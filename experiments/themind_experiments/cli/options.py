"""Options and arguments that several commands share."""

import re
from collections.abc import Callable, Mapping
from decimal import Decimal
from pathlib import Path
from typing import Any

import click

PATH = click.Path(path_type=Path)
Command = Callable[..., Any]


class _WholeNumber(click.ParamType):
    """Written as in a config, where 5e6 is one."""

    name = "integer"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        if isinstance(value, str) and re.fullmatch(r"\d+(\.\d+)?[eE]\d\d?", value):
            whole, rest = Decimal(value).as_integer_ratio()
            value = whole if rest == 1 else value
        return click.INT.convert(value, param, ctx)


COUNT = _WholeNumber()

cores_option = click.option(
    "--cores", type=click.IntRange(1), help="[default: all for our agents, one for your own code]"
)


def game_options(command: Command) -> Command:
    for option in reversed(
        (
            click.option("--players", type=int, help="2, 3 or 4."),
            click.option("--mode", help="campaign, normal or blind."),
            click.option("--clock", help="human, novice, steady or perfect."),
            click.option(
                "--set", "others", multiple=True, metavar="KEY=VALUE", help="Any other setting."
            ),
            click.option("--seed", type=click.IntRange(0), default=0, help="Fixes the deals."),
        )
    ):
        command = option(command)
    return command


def game_settings(
    others: tuple[str, ...], home: Mapping[str, Any] | None = None, **named: Any
) -> dict[str, Any]:
    """What the options say. A dotted key, such as clock.weber, changes that one value of `home`."""
    from themind import Settings
    from themind.changes import changed, dotted
    from themind_experiments.typed import parse_overrides

    given = {key: value for key, value in named.items() if value is not None}
    changes = parse_overrides(others)
    if key := min(given.keys() & changes.keys(), default=None):
        raise ValueError(f"{key} is given twice; keep one")
    parts = {key.partition(".")[0] for key in dotted(changes) if "." in key}
    kept = {key: value for key, value in (home or {}).items() if key in parts}
    settings = changed(kept | given, changes)
    if key := min(settings.keys() - Settings.model_fields.keys(), default=None):
        if key == "env":
            raise ValueError("these are the game's settings, so leave out `env.`")
        raise ValueError(f"unknown setting {key!r}; {Settings.advice(key)}")
    return settings


def team_and_settings(agents: tuple[str, ...], **game: Any) -> tuple[Any, dict[str, Any]]:
    """The arguments of `evaluate` and its kin, from those of a command."""
    from themind_agents.loading import load_policies
    from themind_experiments.evaluation import home_of

    refuse_settings_among(agents)
    team = load_policies(agents)
    return team, game_settings(home=home_of(team), **game)


def refuse_settings_among(agents: tuple[str, ...]) -> None:
    """`train` takes bare KEY=VALUE arguments, so people try them here too."""
    for agent in agents:
        if re.fullmatch(r"[a-z_.]+=.+", agent) and not Path(agent).exists():
            raise ValueError(f"there is no run {agent}; for a setting, write --set {agent}")
