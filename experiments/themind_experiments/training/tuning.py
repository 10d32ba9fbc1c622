"""The search behind the scripts' numbers: the cross-entropy method, within each field's bounds."""

from collections.abc import Callable, Iterator
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from themind import Settings
from themind._plumbing.validation import Checked
from themind_agents.expert import Expert, Sacrifice, Tactics, setting_key
from themind_agents.policy import Policy
from themind_agents.scripted.counters import sync
from themind_experiments.evaluation import MISTAKE_COST, PUBLISHED
from themind_experiments.evaluation.games import results

FIRST_SEED = 1_000_000  # far from the seeds that figures are reported on
SIGNAL_FIELDS = {
    *("width", "stop_bias", "defer", "sliced_end", "hurried_end", "sliced_bend", "stop_margin"),
    *("star_signals", "stars_kept", "star_lives", "blind_star_level"),
}
# The fields' own bounds leave room for noisier clocks, which would only slow the human search.
HUMAN_BOUNDS = {
    "blind_doubt": (0.1, 0.6),
    "card_bias": (-0.1, 0.1),
    "whole_end": (0.7, 1.1),
    "stop_margin": (0.0, 0.2),
}
NOVICE_START = {"weber": 0.4, "blind_doubt": 0.5, "card_bias": 0.1, "whole_end": 1.05}

Numbers = dict[str, float]
Bounds = dict[str, tuple[float, float]]


class Effort(NamedTuple):
    generations: int = 12
    games: int = 512


def search(
    make: Callable[[Numbers], Policy],
    start: Numbers,
    bounds: Bounds,
    settings: Settings,
    effort: Effort,
) -> Numbers:
    low, high = np.array(list(bounds.values())).T
    mean, spread = np.array([start[name] for name in bounds], float), (high - low) / 6
    rng = np.random.default_rng(FIRST_SEED)
    pairs = 3 + len(bounds) // 2

    def named(values: Any) -> Numbers:
        return {name: float(f"{value:.3g}") for name, value in zip(bounds, values, strict=True)}

    def score(values: Any, seed: int) -> float:
        games = results([make(named(values))] * settings.players, settings, effort.games, seed)
        cost = 0 if settings.sacrifice else MISTAKE_COST  # a sacrifice is a mistake by design
        return float(np.mean(games["levels_cleared"] - cost * games["mistakes"]))

    for generation in range(effort.generations):
        steps = rng.standard_normal((pairs, len(bounds))) * spread
        candidates = np.clip(mean + np.concatenate([steps, -steps]), low, high)
        scores = [score(values, FIRST_SEED + generation) for values in candidates]
        elite = candidates[np.argsort(scores)[-max(2, 2 * pairs // 3) :]]
        # Partial steps, because the scores are noisy.
        mean, spread = (mean + 2 * elite.mean(axis=0)) / 3, (spread + elite.std(axis=0)) / 2
    return named(mean)


def tune(agent: str, effort: Effort, signals: bool | None = None) -> Iterator[tuple[str, Numbers]]:
    """Yield (setting, numbers) for a script: with signals, without, or by default both."""
    script, _, clock = agent.partition("-")
    published = Settings.of(PUBLISHED).but(clock=clock or "human", sacrifice=script == "sacrifice")
    if script == "sync":
        bounds = {"pace": (0.5, 8.0), "weber": (0.05, 1.0)} if clock else {"pace": (0.5, 4.0)}
        start = {"pace": 3, "weber": 0.4} if clock else {"pace": 1.0}
        yield "all", search(sync, start, bounds, published, effort)
        return
    model, make = (Tactics, _expert) if script == "expert" else (Sacrifice, _sacrifice)
    start = dict(model()) | (NOVICE_START if clock else {})
    for silent, players in product((False, True), (2, 3, 4)):
        if signals == silent:
            continue
        settings = published.but(players=players, **{"max_signals": 0} if silent else {})
        bounds = _bounds(model, novice=bool(clock), silent=silent)
        yield setting_key(players, silent), search(make, start, bounds, settings, effort)


def _bounds(model: type[Checked], novice: bool, silent: bool) -> Bounds:
    """The fields that matter in this setting."""
    bounds = {}
    for name, field in model.model_json_schema()["properties"].items():
        if "minimum" not in field or (silent and name in SIGNAL_FIELDS):
            continue
        if novice:
            bounds[name] = field["minimum"], field["maximum"]
        elif name != "weber":
            bounds[name] = HUMAN_BOUNDS.get(name, (field["minimum"], field["maximum"]))
    return bounds


def _expert(numbers: Numbers) -> Policy:
    return Expert(Tactics.of(numbers))


def _sacrifice(numbers: Numbers) -> Policy:
    return Expert(sacrifice=Sacrifice.of(numbers))
