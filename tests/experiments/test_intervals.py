"""A 95% interval covers: samples are drawn from real games, whose full mean is the truth."""

from functools import cache

import numpy as np
import pytest

import themind
from themind_agents import Counting, Style, load_policy
from themind_experiments.evaluation.games import results
from themind_experiments.evaluation.statistics import (
    Z,
    across_seeds,
    difference,
    mean_alone,
    mean_of,
    mean_of_tally,
    proportion,
)

DEALS, DRAWS = 2048, 1000


@cache
def played(agent, signals, column="levels_cleared"):
    policy = load_policy(agent) if isinstance(agent, str) else Counting([agent])
    return results([policy] * 2, themind.Settings(max_signals=signals), DEALS, seed=5)[column]


def seeds_of(method):
    """(seeds, deals) levels of a method whose seeds play alike, or differ in their pace."""
    if method == "alike":
        return played("sync", 0)[None]
    if method == "alike at the ceiling":
        return played("expert", 1)[None]
    paces = np.random.default_rng(0).lognormal(0, 0.4, 12)
    return np.array([played(Style(pace=pace, adapts=True), 0) for pace in paces])


def coverage(estimates, truth):
    return np.mean([low <= truth <= high for _, low, high in estimates])


def samples(games):
    return np.random.default_rng(games).integers(DEALS, size=(DRAWS, games))


@pytest.mark.parametrize("games", [100, 1000])
@pytest.mark.parametrize("column", ["levels_cleared", "mistakes"])
@pytest.mark.parametrize("team", [("expert", 1), ("expert", 0), ("sync", 0), ("counter", 0)])
def test_the_interval_of_a_mean_covers(team, column, games):
    scores = played(*team, column)
    estimates = [mean_of_tally(np.bincount(scores[d], minlength=25)) for d in samples(games)]
    assert coverage(estimates, scores.mean()) >= 0.93


@pytest.mark.parametrize("agent", ["sync", "counter"])
def test_in_the_middle_it_is_hardly_wider_than_the_normal_one(agent):
    scores = played(agent, 0)
    widths = [np.ptp(mean_of(scores[deals], 24)) for deals in samples(100)]
    assert np.mean(widths) < 1.08 * 2 * Z * scores.std() / 10


def test_one_lost_game_does_not_narrow_a_perfect_score():
    perfect, flawed = mean_of([24] * 1000, 24), mean_of([24] * 999 + [3], 24)
    assert perfect == pytest.approx((24, 24 * (1 - 3 / 1000), 24), abs=0.002)  # the rule of three
    assert flawed.low < perfect.low


def test_the_interval_of_a_chance_covers_every_chance():
    wins = np.arange(101)
    _, low, high = np.transpose([proportion(won, 100) for won in wins])
    ways = np.cumprod([1.0, *(101 - wins[1:]) / wins[1:]])
    for chance in 1 - np.geomspace(1e-4, 0.5, 500):
        odds = ways * chance**wins * (1 - chance) ** (100 - wins)
        assert odds @ ((low <= chance) & (chance <= high)) >= 0.93
    assert proportion(81, 263) == pytest.approx((81 / 263, 0.2535, 0.3682), abs=1e-4)


@pytest.mark.parametrize(("seeds", "games"), [(3, 100), (3, 1000), (5, 100)])
@pytest.mark.parametrize("method", ["alike", "alike at the ceiling", "different"])
def test_intervals_across_seeds_include_the_luck_of_the_deals(method, seeds, games):
    scores, rng = seeds_of(method), np.random.default_rng(0)
    tables = [scores[rng.integers(len(scores), size=seeds)][:, d] for d in samples(games)[:500]]
    assert coverage([mean_of(table, 24) for table in tables], scores.mean()) >= 0.93
    summaries = [across_seeds([mean_of(row, 24) for row in table], 24) for table in tables]
    assert coverage(summaries, scores.mean()) >= 0.93


def test_seeds_that_play_alike_are_as_uncertain_as_one():
    one = mean_of(played("sync", 0), 24)
    assert mean_of([played("sync", 0)] * 3, 24) == pytest.approx(one)
    assert across_seeds([one] * 3, 24) == pytest.approx(one)
    kept = mean_alone(one.value, DEALS, 24)
    assert kept.low < one.low < one.high < kept.high


@pytest.mark.parametrize(
    "pair",
    [(("expert", 1), ("expert", 2)), (("expert", 0), ("sync", 0)), (("sync", 0), ("counter", 0))],
)
def test_the_interval_of_a_difference_covers(pair):
    ours, theirs = (played(*team) for team in pair)
    estimates = [difference(ours[deals], theirs[deals], 24) for deals in samples(100)[:500]]
    assert coverage(estimates, ours.mean() - theirs.mean()) >= 0.93


def test_comparing_deal_by_deal_takes_out_the_shared_luck():
    scores = played("sync", 0)
    value, low, high = difference(scores + 1, scores, 25)
    assert value == pytest.approx(1) and high - low < np.ptp(mean_of(scores)) / 10


@pytest.mark.parametrize("theirs", [[1, 2], [2, 2]])
def test_a_difference_needs_the_same_deals_on_both_sides(theirs):
    with pytest.raises(ValueError, match="not 3 and 2"):
        difference([1, 2, 3], theirs)


@pytest.mark.parametrize("scores", [[-1, -2], [20, 24], []])
def test_a_mean_that_its_interval_could_not_hold_is_refused(scores):
    with pytest.raises(ValueError, match="scores from 0 to 12"):
        mean_of(scores, most=12)
