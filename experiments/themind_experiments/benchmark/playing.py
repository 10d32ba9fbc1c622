"""Playing the suite, into one tidy table of games."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from importlib.util import find_spec
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from themind import ENV_VERSION, Array, Settings
from themind._plumbing.validation import choose
from themind.live import SECONDS_PER_COUNT
from themind_agents import Policy
from themind_agents.loading import load_policies
from themind_agents.partners import HELD_OUT, LEARNED_FAMILIES
from themind_agents.policy import is_costly
from themind_experiments.arguments import listed
from themind_experiments.benchmark.suite import (
    CROSS_PLAY,
    SEEDS,
    SELF,
    SUITE_VERSION,
    Cell,
    cells_of,
)
from themind_experiments.evaluation import cleanly_cleared, published_for
from themind_experiments.evaluation.games import Job, results_of
from themind_experiments.printable import numbered, printable

MAX_GAMES, MAX_ROWS = 100_000, 20_000_000
COUNTS_PER_MINUTE = 60 / SECONDS_PER_COUNT
LEARNERS_NEED = ("torch", "sb3_contrib")
RAW, BUILT_IN, UNSTATED = "raw", "built-in", "unstated"
MET_TEST_PARTNERS = " (trained on test partners)"
_DIVISIONS = {True: RAW, False: BUILT_IN, None: UNSTATED}


class Pairing(NamedTuple):
    """One run in the first seat, and its partner in all the others."""

    labels: dict[str, Any]
    job: Job


def benchmark(
    agents: Sequence[Any],
    games: int | None = None,
    seeds_of: str | None = None,
    advance: Callable[[float], None] = lambda share: None,
    *,
    tracks: Sequence[str] = (),
    players: Sequence[int] = (),
    division: str | None = None,
    steps: int | None = None,
    cores: int | None = None,
) -> pd.DataFrame:
    """One row per game. With `seeds_of`, the agents are training seeds of one method so named.

    `division` and `steps` declare what the agents themselves do not tell.
    """
    if games is not None and not 2 <= games <= MAX_GAMES:
        raise ValueError(f"games must be from 2 to {MAX_GAMES:,}, not {games:,}")
    tracks = listed(tracks)
    cells, policies = cells_of(tracks, players), load_policies(listed(agents))
    if not policies:
        raise ValueError("the benchmark needs at least one agent")
    if seeds_of is None or len(policies) < 2:
        if CROSS_PLAY in map(str.lower, tracks):
            raise ValueError("cross-play needs several seeds of one method, and --seeds-of NAME")
        cells = [cell for cell in cells if cell.partner != SEEDS]
    if not tracks and not all(map(find_spec, LEARNERS_NEED)):
        cells = [cell for cell in cells if cell.family not in LEARNED_FAMILIES]
    if games is None and is_costly(*policies):
        raise ValueError("each of this agent's moves takes time or money, so choose --games")

    names = numbered([printable(policy.name) for policy in policies])  # one may be given twice
    runs = dict(zip(names, policies, strict=True))
    facts = {}
    for run, policy in runs.items():
        agent = _entry_name(seeds_of, policies) if seeds_of else _entry_name(run, [policy])
        facts[run] = _facts(run, policy, agent, division, steps)
    pairings = list(_pairings(runs, facts, cells, games))
    if (rows := sum(pairing.job.games for pairing in pairings)) > MAX_ROWS:
        raise ValueError(f"that makes {rows:,} games, and a table holds {MAX_ROWS:,} at most")
    frames = []
    played = results_of([pairing.job for pairing in pairings], cores)
    for pairing, results in zip(pairings, played, strict=True):
        frames.append(pd.DataFrame(pairing.labels | _columns(results, pairing.job.settings)))
        advance(1 / len(pairings))
    return pd.concat(frames, ignore_index=True).astype({"steps": "Int64", "seed": "UInt64"})


def job_for(cell: Cell, agent: Policy, partner: Policy, games: int | None = None) -> Job:
    """No observation tells a seat's number, so one seating stands for all."""
    rules = {key: value for key, value in cell._asdict().items() if key != "partner"}
    settings = Settings.of(published_for([agent, partner]) | rules)
    return Job([agent, *[partner] * (cell.players - 1)], settings, games or cell.games, cell.seed)


def _entry_name(name: str, seeds: Sequence[Policy]) -> str:
    return printable(name) + MET_TEST_PARTNERS * any(seed.met_test_partners for seed in seeds)


def _facts(
    run: str, policy: Policy, agent: str, division: str | None, steps: int | None
) -> dict[str, Any]:
    division = division and choose("division", division, (RAW, BUILT_IN))
    if division == RAW and policy.raw is False:
        raise ValueError(f"{run} has knowledge of the game built in, so it cannot enter as raw")
    if steps is not None and not 0 <= steps < 2**63:
        raise ValueError(f"steps must be a count from 0 up, not {steps}")
    return {
        "agent": agent,
        "run": run,
        "division": division or _DIVISIONS[policy.raw],
        "steps": policy.steps if steps is None else steps,
        "seed": policy.seed,
        "env_version": ENV_VERSION,
        "suite_version": SUITE_VERSION,
    }


def _pairings(
    runs: dict[str, Policy], facts: dict[str, Any], cells: list[Cell], games: int | None
) -> Iterator[Pairing]:
    stranger = cache(lambda name: HELD_OUT[name].make())
    for (run, policy), cell in product(runs.items(), cells):
        partners: dict[str | None, Policy]
        if cell.partner == SEEDS:
            partners = dict(runs.items())
        else:
            partners = {None: policy if cell.partner == SELF else stranger(cell.partner)}
        labels = facts[run] | {"track": cell.track, **cell._asdict(), "family": cell.family}
        for other, partner in partners.items():
            yield Pairing(labels | {"partner_run": other}, job_for(cell, policy, partner, games))


def _columns(results: Array, settings: Settings) -> dict[str, Array]:
    return {
        "game": results["game"],
        "won": results["won"] > 0,
        "levels_cleared": results["levels_cleared"],
        "clean_levels": cleanly_cleared(results, settings).sum(axis=1),
        "mistakes": results["mistakes"],
        "minutes": np.round(results["time"] / COUNTS_PER_MINUTE, 2),
        "truncated": results["truncated"] > 0,
        "replies": results["replies"],
        "unreadable": results["unreadable"],
    }
