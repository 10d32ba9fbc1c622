"""Who sits at a table, and under which rules."""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib.util import find_spec
from typing import Any

import numpy as np

from themind import MAX_PLAYERS, Settings
from themind.live import LiveGame
from themind_agents import Policy, load_policy
from themind_agents.team import seated
from themind_experiments.evaluation import published_for

# The rulebook's game. A perfect clock makes an agent's count last a quarter of a second.
RULES = {"mode": "campaign", "last_level": "published", "clock": "perfect"}


@dataclass(frozen=True)
class Deal:
    seed: int = field(default_factory=lambda: secrets.randbits(63))
    options: Mapping[str, Any] | None = None  # as for `reset`


@dataclass(frozen=True)
class Lineup:
    """People take the first seats, and agents the rest."""

    people: int
    agents: Sequence[Policy]
    settings: Settings

    def warm_up(self) -> None:
        """Compile what needs it, and meet a broken agent now and not in somebody's game."""
        game = LiveGame(self.settings, seed=0)
        for seat, agent in enumerate(self.agents, self.people):
            seen = game.observation(seat)[None]
            answer = agent.act(seen, agent.memory(1), np.random.default_rng(0))[0]
            if agent.decisions:
                game.decided(seat, answer)
            else:
                game.ticked(seat, answer, 0)


def default_partner() -> str:
    return "generalist" if find_spec("torch") else "sync"


def line_up(agents: Sequence[Any], people: int = 1, game: Mapping[str, Any] = {}) -> Lineup:
    """`agents` are whatever `load_policy` takes, and `game` holds any settings."""
    players = people + len(agents)
    if people < 1 or not 2 <= players <= MAX_PLAYERS:
        raise ValueError(
            f"a table seats 2 to {MAX_PLAYERS} with at least one person, "
            f"not {people} and {len(agents)} agents"
        )
    if game.get("players", players) != players:
        raise ValueError(f"players is {game['players']}, but people and agents make {players}")
    policies = [load_policy(agent) for agent in agents]
    # Agents trained with a few signals a level. People alone have as many as the rulebook gives.
    usual = published_for(policies) if policies else {}
    settings = Settings.of({**usual, **RULES, "players": players, **game})
    return Lineup(people, policies, seated(policies, settings, first_seat=people))
