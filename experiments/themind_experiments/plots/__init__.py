"""Pictures of results. Each is a Matplotlib figure that says what its intervals are."""

from themind._plumbing.extras import require

require("plots")

from themind_experiments.plots.behaviour import tempo_convergence, timeline, wait_against_gap  # noqa: E402
from themind_experiments.plots.learning import learning_curves  # noqa: E402
from themind_experiments.plots.matrices import crossplay_matrix  # noqa: E402
from themind_experiments.plots.scores import (  # noqa: E402
    clean_rate,
    score_against_noise,
    survival,
)
from themind_experiments.plots.style import COLOURS, band, finish, new_figure, styled  # noqa: E402

__all__ = [
    "COLOURS",
    "band",
    "clean_rate",
    "crossplay_matrix",
    "finish",
    "learning_curves",
    "new_figure",
    "score_against_noise",
    "styled",
    "survival",
    "tempo_convergence",
    "timeline",
    "wait_against_gap",
]
