"""Two agents or methods, set side by side on one game and the same deals."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from themind import Array, Settings
from themind._plumbing.validation import choose
from themind_agents.loading import load_policies, load_policy
from themind_agents.policy import Policy
from themind_experiments.evaluation.games import Job, results_of
from themind_experiments.evaluation.scoring import GAMES
from themind_experiments.evaluation.statistics import Estimate, difference, mean_of
from themind_experiments.evaluation.tally import cleanly_cleared
from themind_experiments.evaluation.teams import default_games, published_for

SCORES = ("levels", "clean_levels", "win_rate", "mistakes")


class Comparison(NamedTuple):
    lead: Estimate  # ours less theirs
    ours: Estimate
    theirs: Estimate
    settings: Settings


def compare(
    ours: Any,
    theirs: Any,
    games: int | None = None,
    seed: int = 0,
    *,
    score: str = "levels",
    partner: Any = None,
    cores: int | None = None,
    **settings: Any,
) -> Comparison:
    """Each side is an agent, or a list of a method's training seeds.

    They play with copies of themselves, or in the first seat with `partner` in all the others.
    """
    score = choose("score", score, SCORES)
    sides = [load_policies(s if isinstance(s, list | tuple) else [s]) for s in (ours, theirs)]
    if not all(sides):
        raise ValueError("each side needs at least one agent")
    agents = [*sides[0], *sides[1]]
    partners = [] if partner is None else [load_policy(partner)]
    published = published_for(agents + partners)
    chosen = {"sacrifice": published["sacrifice"]} | settings  # allowed if anyone uses it
    table = Settings.of(published | _common_home(agents, chosen))
    games = default_games(agents + partners, GAMES, games)

    teams = ([agent, *(partners or [agent]) * (table.players - 1)] for agent in agents)
    played = results_of([Job(team, table, games, seed) for team in teams], cores)
    scores = np.array([_scored(results, table, score) for results in played])
    our_scores, their_scores = np.split(scores, [len(sides[0])])
    most = {"win_rate": 1, "mistakes": math.inf}.get(score, len(table.levels))
    lead = difference(our_scores, their_scores, most)
    return Comparison(lead, mean_of(our_scores, most), mean_of(their_scores, most), table)


def _common_home(agents: Sequence[Policy], given: Mapping[str, Any]) -> dict[str, Any]:
    """The game that the agents trained on. Where they differ, the caller must choose."""
    home: dict[str, Any] = {}
    for agent in agents:
        for key, value in agent.home.items():
            if key not in given and home.setdefault(key, value) != value:
                raise ValueError(
                    f"these agents trained on different games: {key} was {value!r} for "
                    f"{agent.name}, and {home[key]!r} for another; choose one with {key}="
                )
    return home | dict(given)


def _scored(results: Array, table: Settings, score: str) -> Array:
    if score == "clean_levels":
        return cleanly_cleared(results, table).sum(axis=1)
    return results[{"levels": "levels_cleared", "win_rate": "won", "mistakes": "mistakes"}[score]]
