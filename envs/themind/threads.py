"""Share a step between threads. These are Python's, since Numba's own do not survive a fork."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise

MAX_THREADS = 256
MIN_GAMES_PER_THREAD = 512  # waking a thread takes longer than stepping fewer

Span = tuple[int, int]


def split(games: int, threads: int) -> list[Span]:
    parts = max(1, min(threads, games // MIN_GAMES_PER_THREAD))
    return list(pairwise(games * part // parts for part in range(parts + 1)))


def each(work: Callable[[Span], int], spans: list[Span]) -> list[int]:
    """Run `work` on every span at once."""
    pool = _pool(os.getpid(), len(spans) - 1)
    others = [pool.submit(work, span) for span in spans[1:]]
    return [work(spans[0]), *(other.result() for other in others)]


@cache
def _pool(process: int, workers: int) -> ThreadPoolExecutor:
    """One pool per process, because a forked child inherits no running threads."""
    return ThreadPoolExecutor(workers, thread_name_prefix="themind")
