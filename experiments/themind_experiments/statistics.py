"""Estimates with 95% intervals."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

Z = 1.959964


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    def percent(self) -> str:
        return f"{self.value:.1%} ({self.low:.1%} to {self.high:.1%})"

    def number(self) -> str:
        return f"{self.value:.2f} ({self.low:.2f} to {self.high:.2f})"


def proportion(successes: float, trials: int) -> Estimate:
    """Wilson's interval, which stays honest near 0 and 1."""
    rate = successes / trials
    centre = (successes + Z**2 / 2) / (trials + Z**2)
    half = Z * math.sqrt(successes * (1 - rate) + Z**2 / 4) / (trials + Z**2)
    return Estimate(rate, min(max(centre - half, 0.0), rate), max(min(centre + half, 1.0), rate))


def mean_of_tally(tally: ArrayLike) -> Estimate:
    """The mean of whole numbers from 0 up, given how often each came. A normal interval."""
    counts = np.asarray(tally)
    values, total = np.arange(len(counts)), counts.sum()
    mean = float(counts @ values / total)
    half = Z * math.sqrt(counts @ (values - mean) ** 2 / (total - 1) / total) if total > 1 else 1e9
    return Estimate(mean, max(mean - half, 0.0), min(mean + half, len(counts) - 1.0))


def bootstrap(samples: ArrayLike, draws: int = 2000) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Mean, low and high along the first axis, which should run over training seeds."""
    values = np.asarray(samples, float)
    weights = np.random.default_rng(0).multinomial(
        len(values), np.full(len(values), 1 / len(values)), draws
    )
    low, high = np.quantile(weights @ values / len(values), [0.025, 0.975], axis=0)
    return values.mean(axis=0), low, high
