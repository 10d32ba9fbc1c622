"""How plain values become network inputs, and back."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from themind.core.jit import inlined
from themind.core.records import DECK, MAX_LEVEL, MAX_LIVES, MAX_PLAYERS, MAX_STARS, UNLIMITED

MAX_LOG = 10.0
HALF_TIME = 100.0
HALF_SIGNALS = 3


@inlined
def to_log(value: float) -> float:
    return min(0.5 * math.log(np.float32(1.0 + value)), MAX_LOG)


@inlined
def from_log(value: float) -> float:
    return math.exp(2.0 * value) - 1.0


@inlined
def to_time(value: Any) -> Any:
    """Running times change on every tick, where a division is far cheaper than a logarithm."""
    return np.float32(value) / (np.float32(value) + np.float32(HALF_TIME))


@inlined
def from_time(value: float) -> float:
    return HALF_TIME * value / max(1.0 - value, 1e-9)


@inlined
def to_signals(left: int) -> Any:
    return (
        np.float32(1) if left == UNLIMITED else np.float32(left) / np.float32(left + HALF_SIGNALS)
    )


@inlined
def from_signals(value: float) -> int:
    return UNLIMITED if value == 1 else int(HALF_SIGNALS * value / (1.0 - value) + 0.5)


@inlined
def to_share(value: int, most: int) -> Any:
    return np.float32(value) * np.float32(1 / most)


@inlined
def from_share(value: float, most: int) -> int:
    return int(value * most + 0.5)


class Scale(NamedTuple):
    """One encoding: how the reference describes it, how to undo it, and its bounds."""

    formula: str
    decode: Callable[[float], Any]
    low: float = 0.0
    high: float = 1.0


def _share_of(most: int) -> Scale:
    return Scale(f"x / {most}", lambda value: from_share(value, most))


FLAG = Scale("0 or 1", bool)
ONE_HOT = Scale("one-hot", bool)
CARD = _share_of(DECK)
LEVEL = _share_of(MAX_LEVEL)
LIVES = _share_of(MAX_LIVES)
STARS = _share_of(MAX_STARS)
PLAYERS = _share_of(MAX_PLAYERS)
# Decoded times are rounded to what a float32 holds, so that whole counts come back whole.
LOG_COUNT = Scale("ln(1 + x) / 2", lambda value: round(from_log(value)), high=MAX_LOG)
LOG_TIME = LOG_COUNT._replace(decode=lambda value: float(f"{from_log(value):.6g}"))
TIME = Scale(f"x / (x + {HALF_TIME:g})", lambda value: float(f"{from_time(value):.6g}"))
SIGNALS = Scale(
    f"x / (x + {HALF_SIGNALS:g}); 1 if unlimited",
    lambda value: None if value == 1 else from_signals(value),
)
