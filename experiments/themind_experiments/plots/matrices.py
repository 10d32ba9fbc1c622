"""Pictures of who plays well with whom."""

from functools import partial

import numpy as np
from matplotlib.figure import Figure

from themind_experiments.crossplay import CrossPlay
from themind_experiments.plots.style import finish, new_figure, styled
from themind_experiments.printable import printable


@styled
def crossplay_matrix(result: CrossPlay) -> Figure:
    agents, partners, most = result.agents, result.partners, len(result.settings.levels)
    axes = (figure := new_figure(2.8 + 0.9 * len(partners), 1.9 + 0.55 * len(agents))).subplots()
    means = [[cell.value for cell in row] for row in result.levels]
    axes.imshow(means, cmap="Blues", vmin=0, vmax=most, aspect="auto")
    for row, column in np.ndindex(len(agents), len(partners)):
        value, low, high = result.levels[row][column]
        colour = "white" if value > 0.6 * most else "black"
        write = partial(axes.text, ha="center", color=colour)
        write(column, row, f"{value:.1f}", va="baseline")
        write(column, row + 0.12, f"{low:.1f} to {high:.1f}", va="top", fontsize=7)
    axes.set_xticks(range(len(partners)), map(printable, partners), rotation=30, ha="right")
    axes.set_yticks(range(len(agents)), map(printable, agents))
    axes.set(title=f"Levels cleared, of {most}", xlabel="Partner", ylabel="Agent")
    axes.spines[:].set_visible(False)
    return finish(figure, _note(result))


def _note(result: CrossPlay) -> str:
    note = f"Small figures: 95% intervals, from {result.games:,} games each."
    if np.any(result.truncated):
        note += f"\nUp to {np.max(result.truncated):,} of a cell's games were cut short."
    if np.any(result.unreadable):
        note += f"\nUp to {np.max(result.unreadable):,} of a cell's replies were unreadable."
    return note
