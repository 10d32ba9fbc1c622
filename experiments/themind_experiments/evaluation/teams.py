"""Seating a team, and the game that it plays unless it is told otherwise."""

from collections.abc import Sequence
from numbers import Real
from typing import Any

from themind import Settings
from themind_agents.loading import load_policies
from themind_agents.policy import Policy, is_costly
from themind_agents.team import seated

PUBLISHED = {"clock": "human", "max_signals": 3}
COSTLY_GAMES = 20


def set_table(team: Any, **settings: Any) -> tuple[list[Policy], Settings]:
    """Seat one agent everywhere, or a list of one per seat. `home_of` fills in the settings."""
    given = load_policies(team if isinstance(team, list | tuple) else [team])
    if not given:
        raise ValueError("a team needs at least one agent")
    table = Settings.of(home_of(given) | settings)
    policies = given * table.players if len(given) == 1 else given
    return policies, seated(policies, table)


def home_of(team: Sequence[Policy]) -> dict[str, Any]:
    """The settings that the agents trained on, if they agree, and else the published ones."""
    home = published_for(team)
    if all(policy.home == team[0].home for policy in team):
        home |= team[0].home
    return home | {"players": len(team)} if len(team) > 1 else home


def published_for(policies: Sequence[Policy]) -> dict[str, Any]:
    """The published settings, with the sacrifice allowed if any of these agents uses it."""
    return {**PUBLISHED, "sacrifice": any(policy.home.get("sacrifice") for policy in policies)}


def team_name(agents: Sequence[str]) -> str:
    return " + ".join(agents) if len(set(agents)) > 1 else agents[0]


def default_games(policies: Sequence[Policy], usual: int, asked: int | None) -> int:
    if not isinstance(asked, Real | None):
        raise ValueError(f"games must be a number, not {asked!r}; a team of agents is one list")
    if asked is not None:
        return asked
    return COSTLY_GAMES if is_costly(*policies) else usual
