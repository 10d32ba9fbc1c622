"""How agents do beside each other."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from themind import Settings
from themind_agents.loading import load_policies
from themind_agents.policy import Policy
from themind_experiments.arguments import listed
from themind_experiments.evaluation import Tally, default_games, published_for
from themind_experiments.evaluation.games import Job, play
from themind_experiments.evaluation.statistics import Estimate, mean_of_tally, proportion


@dataclass(frozen=True)
class CrossPlay:
    """Entry [i][j] is for agent i in one seat and partner j in all the others."""

    agents: list[str]
    partners: list[str]
    settings: Settings
    games: int
    levels: list[list[Estimate]]
    win_rate: list[list[Estimate]]
    truncated: list[list[int]]  # games that were cut short
    replies: list[list[int]]  # of language models
    unreadable: list[list[int]]

    def to_json(self) -> dict[str, Any]:
        levels, wins = np.array(self.levels), np.array(self.win_rate)
        asked = np.any(self.replies)
        return {
            "agents": self.agents,
            "partners": self.partners,
            "settings": self.settings.model_dump(),
            "games": self.games,
            "levels_mean": levels[..., 0].tolist(),
            "levels_interval": levels[..., 1:].tolist(),
            "win_rate": wins[..., 0].tolist(),
            "win_rate_interval": wins[..., 1:].tolist(),
            "truncated": self.truncated,
            **({"replies": self.replies, "unreadable": self.unreadable} if asked else {}),
        }


def _seatings(agent: Policy, partner: Policy, table: Settings, games: int, seed: int) -> list[Job]:
    """The agent in each seat in turn, on deals that differ by seat."""
    jobs, seats = [], range(table.players)
    for seat in seats[:games]:
        team = [agent if other == seat else partner for other in seats]
        own_games = len(range(seat, games, table.players))
        jobs.append(Job(team, table, own_games, seed * table.players + seat))
    return jobs


def crossplay(
    agents: Sequence[Any],
    partners: Sequence[Any] | None = None,
    games: int | None = None,
    seed: int = 0,
    cores: int | None = None,
    **settings: Any,
) -> CrossPlay:
    """Every agent beside every partner (by default, the same agents), averaged over seats.

    Each pair plays 1,000 games by default, or 20 if there is a language model.
    """
    agents = listed(agents)
    everyone = load_policies(agents if partners is None else agents + listed(partners))
    rows = everyone[: len(agents)]
    columns = rows if partners is None else everyone[len(agents) :]
    if not rows or not columns:
        raise ValueError("cross-play needs at least one agent and one partner")
    table = Settings.of(published_for(everyone) | settings)
    games = default_games(everyone, 1000, games)
    if games < 1:
        raise ValueError(f"games must be at least 1, not {games}")

    tallies: dict[tuple[int, int], Tally] = {}
    jobs: list[Job] = []
    tally_of_job: list[Tally] = []
    for i, j in product(range(len(rows)), range(len(columns))):
        if partners is None and table.players == 2 and j < i:  # the same pair
            tallies[i, j] = tallies[j, i]
            continue
        tallies[i, j] = Tally(table)
        for job in _seatings(rows[i], columns[j], table, games, seed):
            jobs.append(job)
            tally_of_job.append(tallies[i, j])
    for played in play(jobs, cores):
        tally_of_job[played.job].add(played.results)

    def matrix(read: Callable[[Tally], Any]) -> list[list[Any]]:
        return [[read(tallies[i, j]) for j in range(len(columns))] for i in range(len(rows))]

    return CrossPlay(
        agents=[policy.name for policy in rows],
        partners=[policy.name for policy in columns],
        settings=table,
        games=games,
        levels=matrix(lambda tally: mean_of_tally(tally.levels)),
        win_rate=matrix(lambda tally: proportion(tally.wins, games)),
        truncated=matrix(lambda tally: tally.truncated),
        replies=matrix(lambda tally: tally.replies),
        unreadable=matrix(lambda tally: tally.unreadable),
    )
