"""Share a step between threads. These are Python's, since Numba's own do not survive a fork."""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from itertools import count, pairwise
from queue import SimpleQueue
from threading import Lock, Thread

import numpy as np

from themind.core.spinning import wait_for_next, wait_until_done
from themind.core.stepping import Span

MAX_THREADS = 256
MIN_GAMES_PER_THREAD = 2048  # waking a thread takes longer than stepping fewer
HEAD_START = 512  # extra games for the caller, who begins first
TURN = 10  # yields in which the thread before lets go of the GIL. To ask too early is to sleep.
NOT_DONE = -1

Job = Callable[[], None]


def split(games: int, threads: int) -> list[Span]:
    parts = max(1, min(threads, games // MIN_GAMES_PER_THREAD))
    cuts = [HEAD_START + (games - HEAD_START) * part // parts for part in range(1, parts)]
    return [Span(first, end, np.zeros(1, np.int64)) for first, end in pairwise([0, *cuts, games])]


def each(work: Callable[[Span], None], spans: list[Span]) -> None:
    """Do the work on every span once, and finish it all before Ctrl-C gets through.

    The work must write `span.restarted` from compiled code, where no interrupt can come between.
    """
    unfinished = [work]  # emptied at the end, so that a late job does nothing and holds no arrays

    def once(span: Span, lock: Lock) -> None:
        with lock:
            if unfinished and span.restarted[0] == NOT_DONE:
                unfinished[0](span)

    for span in spans:
        span.restarted[0] = NOT_DONE
    own, *others = [partial(once, span, Lock()) for span in spans]
    workers = _workers(os.getpid(), len(others))

    def finish() -> None:  # waits for a worker at its job, and takes over one not yet begun
        for job in (own, *others):
            job()
        unfinished.clear()

    try:
        for worker, job in zip(workers, others, strict=True):
            worker.give(job)
        own()
        for worker in workers:
            worker.wait_briefly()
        finish()
    finally:
        while unfinished:
            with suppress(KeyboardInterrupt):
                finish()


class _Worker:
    """It stays awake for a moment after each job, because the next tends to follow at once."""

    def __init__(self, place: int) -> None:
        self._inbox: SimpleQueue[tuple[int, Job]] = SimpleQueue()
        self._pause = place * TURN
        # Jobs are numbered, and these hold the latest. Compiled code watches the arrays.
        self._numbers, self._begun = count(1), 0
        self._given, self._done = np.zeros(1, np.int64), np.zeros(1, np.int64)
        # Compiled here, since a fork while the worker compiles would inherit Numba's lock.
        wait_for_next(self._done, self._given, 0, 0)
        Thread(target=self._serve, name=f"themind-{place}", daemon=True).start()

    def give(self, job: Job) -> None:
        number = next(self._numbers)
        self._inbox.put((number, job))
        self._given[0] = number

    def wait_briefly(self) -> None:
        if self._done[0] < self._begun:  # or a busy thread could take the GIL for nothing
            wait_until_done(self._done, self._begun)

    def _serve(self) -> None:
        while True:
            self._begun, job = self._inbox.get()
            with suppress(Exception):  # the caller then tries the span itself, and sees the error
                job()
            wait_for_next(self._done, self._given, self._begun, self._pause)


@cache
def _workers(process: int, workers: int) -> tuple[_Worker, ...]:
    """Keyed by process too, because a forked child inherits no running threads."""
    return (*_workers(process, workers - 1), _Worker(workers)) if workers else ()
