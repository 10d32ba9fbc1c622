"""Estimates with 95% intervals. They are lopsided where the scores are, as near a perfect game."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

Z = 1.959964
FEW_SAMPLES_T = {1: 12.706, 2: 4.303, 3: 3.182, 4: 2.776}  # by degrees of freedom
LUCKY_GAME = 0.4  # the weight of a game that beats all that were seen
ROUNDING = 1e-9
_NOT_SCORES = "this takes a score for each game, not a summary; for two agents, use `compare`"


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    def within(self, least: float, most: float) -> "Estimate":
        return Estimate(self.value, max(self.low, least), min(self.high, most))

    def percent(self) -> str:
        return f"{self.value:.1%} ({self.low:.1%} to {self.high:.1%})"

    def number(self) -> str:
        return f"{self.value:.2f} ({self.low:.2f} to {self.high:.2f})"

    def short(self) -> str:
        """With the longer arm of the interval."""
        return f"{self.value:.2f} ±{max(self.value - self.low, self.high - self.value):.2f}"


def student(samples: float) -> float:
    """The 97.5% point of Student's t for the mean of so many samples."""
    freedom = max(round(samples) - 1, 1)
    return FEW_SAMPLES_T.get(freedom, Z + 2.37 / freedom + 3.3 / freedom**2)


def proportion(successes: float, trials: int) -> Estimate:
    """Wilson's interval with the continuity correction, without which it covers 84% near 1."""

    def low(count: float) -> float:
        count = max(count - 0.5, 0)
        spread = Z * math.sqrt(count * (1 - count / trials) + Z**2 / 4)
        return (count + Z**2 / 2 - spread) / (trials + Z**2) if count else 0.0

    return Estimate(successes / trials, low(successes), 1 - low(trials - successes))


def mean_of_tally(tally: ArrayLike) -> Estimate:
    """The mean of whole numbers from 0 up, given how often each came."""
    counts = np.asarray(tally)
    (seen,) = counts.nonzero()
    return _mean(seen, counts[seen]).within(0.0, len(counts) - 1.0)


def mean_of(scores: ArrayLike, most: float = math.inf) -> Estimate:
    """The mean of scores from 0 to `most`: one for each deal, or a row of them for each seed."""
    table = _by_seed_and_deal(scores)
    if not table.size or table.mean() < -ROUNDING or table.mean() > most + ROUNDING:
        found = f"ones with a mean of {table.mean():g}" if table.size else "an empty list"
        raise ValueError(f"this takes scores from 0 to {most:g}, not {found}")
    deals = _mean(*np.unique(table.mean(axis=0), return_counts=True))
    return _with_seeds(deals, table.mean(axis=1), most)


def mean_alone(mean: float, games: int, most: float) -> Estimate:
    """For a mean whose spread was not kept: as if each game had scored all or nothing."""
    _, low, high = proportion(mean / most * games, games)
    return Estimate(mean, low * most, high * most)


def across_seeds(scores: Sequence[Estimate], most: float = math.inf) -> Estimate:
    """The mean score of a method, from the estimates of training seeds that met the same deals.

    Luck with those deals is common to all the seeds, so it does not average out.
    """
    table = np.array(scores, float).reshape(len(scores), -1)
    means, lows, highs = table[:, 0], table.min(axis=1), table.max(axis=1)
    return _with_seeds(Estimate(means.mean(), lows.mean(), highs.mean()), means, most)


def difference(ours: ArrayLike, theirs: ArrayLike, most: float = math.inf) -> Estimate:
    """Our mean less theirs on the same deals. Each side is what `mean_of` takes.

    Each arm joins the arms of the two means, less the luck that they share (the MOVER method).
    """
    our_table, their_table = _by_seed_and_deal(ours), _by_seed_and_deal(theirs)
    our_deals, their_deals = our_table.mean(axis=0), their_table.mean(axis=0)
    if len(our_deals) != len(their_deals):
        raise ValueError(
            f"both sides need a score for each deal, not {len(our_deals)} and {len(their_deals)}"
        )
    both_vary = np.ptp(our_deals) and np.ptp(their_deals)
    shared = np.corrcoef(our_deals, their_deals)[0, 1] if both_vary else 0.0
    # Their arms are swapped, since what raises their mean lowers the difference.
    our_luck, their_luck = _arms(mean_of(our_deals, most)), _arms(mean_of(their_deals, most))[::-1]
    our_seeds = _seed_arms(our_table.mean(axis=1), most)
    their_seeds = _seed_arms(their_table.mean(axis=1), most)[::-1]
    luck = np.maximum(our_luck**2 + their_luck**2 - 2 * shared * our_luck * their_luck, 0)
    below, above = np.sqrt(luck + our_seeds**2 + their_seeds**2).tolist()
    value = float(our_deals.mean() - their_deals.mean())
    return Estimate(value, value - below, value + above).within(-most, most)


def _by_seed_and_deal(scores: Any) -> np.ndarray:
    """An `Estimate` would pass for three games, and give the right mean with a wrong interval."""
    rows = scores if isinstance(scores, list | tuple) else ()
    table = np.atleast_2d(np.asarray(scores))
    if isinstance(scores, Estimate) or any(isinstance(row, Estimate) for row in rows):
        raise ValueError(_NOT_SCORES)
    try:
        return table.astype(float)
    except TypeError:
        raise ValueError(_NOT_SCORES) from None


def _mean(values: np.ndarray, counts: np.ndarray) -> Estimate:
    """Student's interval, after imagining for each limit a game of the kind that samples miss.

    The more games share the top score, the more of a lost game is added: with none lost, this is
    the rule of three.
    """
    games = counts.sum()
    mean = float(counts @ values / games)
    if games < 2:
        return Estimate(mean, 0.0, math.inf)

    def limit(imagined: float, weight: float, side: int) -> float:
        scores, weights = np.append(values, imagined), np.append(counts, weight)
        centre = weights @ scores / weights.sum()
        variance = weights @ (scores - centre) ** 2 / (weights.sum() - 1)
        return float(centre + side * student(games) * math.sqrt(variance / weights.sum()))

    low = limit(0, counts[-1] / games, -1)
    high = limit(values[-1] + 1, max(LUCKY_GAME, counts[0] / games), 1)
    return Estimate(mean, min(low, mean), max(high, mean))


def _with_seeds(deals: Estimate, seeds: np.ndarray, most: float) -> Estimate:
    below, above = np.hypot(_arms(deals), _seed_arms(seeds, most)).tolist()
    value = float(deals.value)
    return Estimate(value, value - below, value + above).within(0.0, most)


def _arms(estimate: Estimate) -> np.ndarray:
    return np.array([estimate.value - estimate.low, estimate.high - estimate.value])


def _seed_arms(means: np.ndarray, most: float) -> np.ndarray:
    """Student's arms. Near the ceiling, seeds can only differ downwards, so that arm is longer."""
    if len(means) < 2 or not np.ptp(means):
        return np.zeros(2)
    arm = student(len(means)) * means.std(ddof=1) / math.sqrt(len(means))
    return np.array([arm * (1 + (arm / max(most - means.mean(), arm)) ** 2), arm])
