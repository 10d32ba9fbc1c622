"""Playing games, and scoring them."""

from themind_experiments.evaluation.comparing import Comparison, compare
from themind_experiments.evaluation.scoring import MISTAKE_COST, Evaluation, evaluate
from themind_experiments.evaluation.tally import Tally, cleanly_cleared
from themind_experiments.evaluation.teams import (
    PUBLISHED,
    default_games,
    home_of,
    published_for,
    set_table,
    team_name,
)

__all__ = [
    "MISTAKE_COST",
    "PUBLISHED",
    "Comparison",
    "Evaluation",
    "Tally",
    "cleanly_cleared",
    "compare",
    "default_games",
    "evaluate",
    "home_of",
    "published_for",
    "set_table",
    "team_name",
]
