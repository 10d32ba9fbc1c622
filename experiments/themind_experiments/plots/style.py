"""The look that all figures share."""

from typing import Any

import numpy as np
from cycler import cycler
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from themind_experiments.printable import printable

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#222222", "#999999")
styled = rc_context(
    {
        "axes.prop_cycle": cycler(linestyle=["-", "--", ":"]) * cycler(color=COLOURS),
        "axes.spines.top": False,
        "axes.spines.right": False,
        "legend.frameon": False,
        "text.parse_math": False,  # a name with dollar signs stays a name
    }
)


def new_figure(width: float = 7, height: float = 3.9) -> Figure:
    return Figure((width, height), layout="constrained")


def band(axes: Axes, x: Any, estimates: Any, label: str, **style: Any) -> None:
    """A line with its interval, from one (value, low, high) for each x."""
    value, low, high = np.array(estimates, float).reshape(-1, 3).T
    (line,) = axes.plot(x, value, label=printable(label), **style)
    edge = 4 if len(low) == 1 else 0  # a lone point's band has no area to fill
    axes.fill_between(x, low, high, color=line.get_color(), alpha=0.2, linewidth=edge)


def finish(figure: Figure, note: str) -> Figure:
    """Add the legend, and beneath the figure a note that says what its intervals are."""
    lines = {str(line.get_label()): line for line in figure.axes[0].get_lines()}
    if named := {label: line for label, line in lines.items() if not label.startswith("_child")}:
        figure.legend(list(named.values()), list(named), loc="outside right upper")
    figure.supxlabel(note, x=0.01, ha="left", fontsize=8, color="#555555")
    return figure
