"""Scores for a team: how far it gets, and how cleanly it plays each level."""

from dataclasses import dataclass
from typing import Any

from themind import ENV_VERSION, Settings
from themind_agents.policy import is_costly
from themind_experiments.evaluation.games import Job, play
from themind_experiments.evaluation.statistics import Estimate, mean_of_tally, proportion
from themind_experiments.evaluation.tally import Tally
from themind_experiments.evaluation.teams import default_games, set_table, team_name

GAMES = 2000
MISTAKE_COST = 0.5  # in levels, where a search must tell apart teams that clear nearly everything


@dataclass(frozen=True)
class LevelScore:
    level: int
    blind: bool
    survival: Estimate  # the chance that a game gets past this level
    clean: Estimate | None  # the chance to clear it without a mistake; None if never played


@dataclass(frozen=True)
class Evaluation:
    agents: list[str]
    settings: Settings
    games: int
    practice_games: int
    seed: int
    win_rate: Estimate
    levels: Estimate
    clean_levels: Estimate
    mistakes: Estimate
    truncated: int
    per_level: list[LevelScore]
    replies: int = 0  # of language models, in the games that were scored
    unreadable: int = 0

    @property
    def name(self) -> str:
        return team_name(self.agents)

    def to_json(self) -> dict[str, Any]:
        def flat(name: str, estimate: Estimate | None) -> dict[str, Any]:
            interval = f"{name.removesuffix('_mean')}_interval"
            if estimate is None:
                return {name: None, interval: None}
            return {name: estimate.value, interval: [estimate.low, estimate.high]}

        return {
            "agents": self.agents,
            "env_version": ENV_VERSION,
            "settings": self.settings.model_dump(),
            "games": self.games,
            "practice_games": self.practice_games,
            "seed": self.seed,
            "truncated": self.truncated,
            **({"replies": self.replies, "unreadable": self.unreadable} if self.replies else {}),
            **flat("win_rate", self.win_rate),
            **flat("levels_mean", self.levels),
            **flat("clean_levels_mean", self.clean_levels),
            **flat("mistakes_mean", self.mistakes),
            "per_level": [
                {"level": row.level, "blind": row.blind}
                | flat("survival", row.survival)
                | flat("clean_rate", row.clean)
                for row in self.per_level
            ],
        }


def evaluate(
    team: Any,
    games: int | None = None,
    seed: int = 0,
    practice_games: int | None = None,
    cores: int | None = None,
    **settings: Any,
) -> Evaluation:
    """Score an agent in self-play, or a list of agents at one table, on 2,000 games by default.

    Clean rates come from practice games, which go on after the last life is lost. Otherwise late
    levels would be measured on the luckiest teams alone, or not at all. By default a language
    model plays 20 games, and no practice.
    """
    policies, table = set_table(team, **settings)
    games = default_games(policies, GAMES, games)
    if practice_games is None:
        practice_games = 0 if is_costly(*policies) else min(games, GAMES)
    tally, practice = Tally(table), Tally(table)
    for played in play([Job(policies, table, games, seed, practice_games)], cores):
        (practice if played.practice else tally).add(played.results)
    clean = practice.clean_rates()
    survivors = tally.survivors()
    return Evaluation(
        agents=[policy.name for policy in policies],
        settings=table,
        games=games,
        practice_games=practice_games,
        seed=seed,
        win_rate=proportion(tally.wins, games),
        levels=mean_of_tally(tally.levels),
        clean_levels=mean_of_tally(tally.clean_levels),
        mistakes=mean_of_tally(tally.mistakes),
        truncated=tally.truncated,
        per_level=[
            LevelScore(level, blind, proportion(survivors[at], games), clean[at])
            for at, (level, blind) in enumerate(table.levels)
        ],
        replies=tally.replies,
        unreadable=tally.unreadable,
    )
