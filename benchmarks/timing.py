"""How everything here is timed."""

import time
from collections.abc import Callable


def rates(*jobs: Callable[[], object], seconds: float = 0.06, rounds: int = 5) -> list[float]:
    """Calls per second of each job: the best of several rounds, in which the jobs take turns."""
    best = [0.0] * len(jobs)
    for job in jobs:
        job()
    for _ in range(rounds):
        for index, job in enumerate(jobs):
            calls, burst, start = 0, 1, time.perf_counter()
            while (elapsed := time.perf_counter() - start) < seconds:
                for _ in range(burst):
                    job()
                calls, burst = calls + burst, min(2 * burst, 64) if elapsed < seconds / 8 else burst
            best[index] = max(best[index], calls / elapsed)
    return best


def amount(value: float) -> str:
    for size, suffix in ((1e6, "M"), (1e3, "k")):
        if value >= size:
            return f"{value / size:.3g}{suffix}"
    return f"{value:.3g}"


def heading(title: str, *columns: str) -> None:
    print(f"\n### {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
