"""Sharing work between cores. Workers are forked, so they start in milliseconds with the agents
loaded, and nothing of an agent need be pickled."""

import multiprocessing
import os
import signal
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from itertools import chain, islice
from threading import Thread
from typing import Any, TypeVar

Task = TypeVar("Task")
Work = Callable[[Task, float], Any]  # gives up with None when `time.monotonic` passes the deadline

NEVER = float("inf")
WORTH_FORKING = 0.03  # seconds of work
_work: Work[Any]


def all_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def free_cores() -> int:
    """One inside a worker, whose siblings use the rest, and wherever forking is unsafe."""
    torch = sys.modules.get("torch")
    on_gpu = torch is not None and torch.cuda.is_initialized()
    if sys.platform != "linux" or multiprocessing.parent_process() or on_gpu:
        return 1
    return all_cores()


def spread(work: Work[Task], tasks: Iterable[Task], cores: int) -> Iterator[Any]:
    """The answer for each task, in order. This process begins alone, which spares short work the
    workers, and loads the compiled code once for all of them."""
    tasks = iter(tasks)
    first = list(islice(tasks, cores))
    deadline = time.monotonic() + WORTH_FORKING if len(first) > 1 else NEVER
    for task in (tasks := chain(first, tasks)):
        if (answer := work(task, deadline)) is None:
            yield from _in_workers(work, chain([task], tasks), len(first))
            return
        yield answer


def _in_workers(work: Work[Task], tasks: Iterable[Task], workers: int) -> Iterator[Any]:
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _begin, (work,))
    waiting: deque[Future[Any]] = deque()
    try:
        for task in tasks:
            waiting.append(pool.submit(_do, task))
            if len(waiting) > 8 * workers:  # so that answers do not pile up
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def _begin(work: Work[Any]) -> None:
    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends a worker without a traceback
    end_with_parent()
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(1)  # its threads did not survive the fork


def end_with_parent() -> None:
    """In a worker: however its parent dies, it stops too."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    Thread(target=watch, daemon=True).start()


def _do(task: Any) -> Any:
    return _work(task, NEVER)
