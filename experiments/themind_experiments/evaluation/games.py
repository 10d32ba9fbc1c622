"""Playing many games to their end, on all cores."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from themind import Array, Settings
from themind_agents.policy import Policy, has_fixed_rows, is_costly, is_trusted, resumable
from themind_agents.team import seated
from themind_experiments.evaluation.cores import free_cores, spread
from themind_experiments.evaluation.tables import TABLES, Tables, on_decisions, play_out

MAX_GAMES = 10**9
PIECES, MOST_ROUNDS = 8, 32  # longer pieces waste fewer steps, and more pieces fill more cores
FEW_TABLES = 32  # where every seat holds a Python object, which may be large


class Job(NamedTuple):
    """Games 0 to `games` - 1, fixed in advance: taking the first to finish would favour short
    ones. Practice games have the same numbers and deals."""

    policies: Sequence[Policy]
    settings: Settings
    games: int
    seed: int
    practice_games: int = 0


class Piece(NamedTuple):
    """Games that share a batch. Pieces do not depend on the cores, so results do not either."""

    job: int
    numbers: range
    real: bool  # whether they count as real games
    practice: bool  # or as practice games, or as both


class Played(NamedTuple):
    job: int
    practice: bool
    results: Array  # RESULT records


def results(
    policies: Sequence[Policy], settings: Settings, games: int, seed: int, cores: int | None = None
) -> Array:
    """RESULT records, in the order of the games."""
    [played] = results_of([Job(policies, settings, games, seed)], cores)
    return played


def results_of(jobs: Iterable[Job], cores: int | None = None) -> Iterator[Array]:
    """The `results` of each job in turn, while the cores go on with the next ones."""
    real = [job._replace(practice_games=0) for job in jobs]
    for _, pieces in groupby(play(real, cores), key=lambda played: played.job):
        yield np.concatenate([played.results for played in pieces])


def play(jobs: Sequence[Job], cores: int | None = None) -> Iterator[Played]:
    """Yield the jobs' results in order, some thousands at a time.

    By default our own agents use every core. Others use one unless `cores` is given, since not all
    code survives a fork.
    """
    for job in jobs:
        check(job)
    policies = [policy for job in jobs for policy in job.policies]

    def work(piece: Piece, deadline: float) -> list[Played] | None:
        return _play_piece(jobs[piece.job], piece, deadline)

    pieces = (piece for at, job in enumerate(jobs) for piece in _pieces(at, job))
    task = [([policy.name for policy in job.policies], job.settings, job.seed) for job in jobs]
    ready: list[Played] = []
    replies = unreadable = 0
    with resumable(policies, task):
        for played in spread(work, pieces, _cores(cores, policies)):
            yield from ready  # one piece behind, so that all is closed when the last is taken
            ready = played
            longest = played[-1].results  # a practice game includes its real one
            replies += longest["replies"].sum()
            unreadable += longest["unreadable"].sum()
    warn_of_unreadable(unreadable, replies)
    yield from ready


def warn_of_unreadable(unreadable: int, replies: int) -> None:
    if unreadable:
        share = f"{unreadable:,} of {replies:,} replies"
        warnings.warn(f"{share} were unreadable, and their seats waited instead", stacklevel=3)


def check(job: Job) -> None:
    for what, games, least in (("games", job.games, 1), ("practice_games", job.practice_games, 0)):
        if not least <= games <= MAX_GAMES:
            raise ValueError(f"{what} must be from {least} to {MAX_GAMES:,}, not {games:,}")
    seated(job.policies, job.settings)
    on_decisions(job.policies, job.settings)


def _cores(asked: int | None, policies: Sequence[Policy]) -> int:
    if asked is not None and asked < 1:
        raise ValueError(f"cores must be at least 1, not {asked}")
    if is_costly(*policies) or not (asked or is_trusted(*policies)):
        return 1
    return min(asked or free_cores(), free_cores())


def _pieces(at: int, job: Job) -> Iterator[Piece]:
    if has_fixed_rows(*job.policies):
        yield Piece(at, range(job.games), real=True, practice=False)
        if job.practice_games:
            yield Piece(at, range(job.practice_games), real=False, practice=True)
        return
    shared, most = sorted((job.games, job.practice_games))
    size = TABLES * min(max(round(most / TABLES / PIECES), 1), MOST_ROUNDS)
    if any(policy.memory(1).dtype.hasobject for policy in job.policies):
        size = FEW_TABLES
    for start, stop in ((0, shared), (shared, most)):
        for first in range(start, stop, size):
            numbers = range(first, min(first + size, stop))
            yield Piece(at, numbers, real=first < job.games, practice=first < job.practice_games)


def _play_piece(job: Job, piece: Piece, deadline: float) -> list[Played] | None:
    settings = job.settings.but(practice=True) if piece.practice else job.settings
    tables = Tables(job.policies, settings, piece.numbers, job.seed)
    endings = play_out(tables, piece.real and settings != job.settings, deadline)
    if endings is None:
        return None
    played = [Played(piece.job, False, endings.real)] if piece.real else []
    if piece.practice:
        played.append(Played(piece.job, True, endings.played))
    return played
