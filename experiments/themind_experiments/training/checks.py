"""Scoring a run, as it trains and at its end."""

from collections.abc import Sequence

from themind import Settings
from themind_agents import Policy, Pool
from themind_agents.trainers.settings import Part
from themind_experiments.evaluation import MISTAKE_COST, Evaluation, evaluate
from themind_experiments.training.config import Config

# Trainers never deal from these seeds, and the best of the checks is not scored on its own deals.
CHECK_SEED, FINAL_SEED = 2**32, 2**32 + 1


def check(policy: Policy, partners: Sequence[Policy], config: Config) -> dict[str, float]:
    """Play each part of the mix. The plain columns are the first part's; `score` weighs all."""
    parts, games = config.trainer.parts, config.evaluation.check_games
    results = [
        _evaluate(policy, partners, config, part, games, CHECK_SEED, practice_games=0)
        for part in parts
    ]
    first = results[0]
    row = {
        "levels_mean": first.levels.value,
        "levels_low": first.levels.low,
        "levels_high": first.levels.high,
        "win_rate": first.win_rate.value,
        "mistakes_mean": first.mistakes.value,
        "score": 0.0,
    }
    for at, (part, result) in enumerate(zip(parts, results, strict=True)):
        row["score"] += part.share * (result.levels.value - MISTAKE_COST * result.mistakes.value)
        if at:
            silent = part.env == {"max_signals": 0} and not part.self_play
            name = "silent" if silent else f"part{at}"
            row[f"{name}_levels_mean"] = result.levels.value
    return row


def final_scores(policy: Policy, partners: Sequence[Policy], config: Config) -> Evaluation:
    games = config.evaluation.games
    return _evaluate(
        policy, partners, config, Part(share=1), games, FINAL_SEED, practice_games=None
    )


def _evaluate(
    policy: Policy,
    partners: Sequence[Policy],
    config: Config,
    part: Part,
    games: int,
    seed: int,
    practice_games: int | None,
) -> Evaluation:
    game: Settings = part.game(config.env).but(practice=False, max_cycles=None)
    others = policy
    if partners and not part.self_play:
        others = partners[0] if len(set(partners)) == 1 else Pool(partners, own_clocks=False)
    team = [others] * game.players
    team[getattr(config.trainer, "seat", None) or 0] = policy
    return evaluate(team, games, seed, practice_games, cores=1, **dict(game))
