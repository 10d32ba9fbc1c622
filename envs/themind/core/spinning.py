"""Short waits for another thread, which neither sleep nor hold the GIL."""

import sys

from numba import types

from themind.core.jit import compiled, fixed_types, kernel
from themind.core.records import Array

# Times are counted in yields. One takes a fraction of a microsecond if nobody needs the core.
LONGEST_WAIT = 500

_YIELD = "SwitchToThread" if sys.platform == "win32" else "sched_yield"
_yield_core = types.ExternalFunction(_YIELD, types.intc())


@fixed_types
@kernel
def wait_until_done(done: Array, job: int) -> None:
    _spin(done, job)


@fixed_types
@kernel
def wait_for_next(done: Array, given: Array, job: int, pause: int) -> None:
    """Mark `job` as done, and return `pause` yields after the next is given."""
    done[0] = job
    _spin(given, job + 1)
    for _ in range(pause):
        _yield_core()


@compiled
def _spin(latest: Array, job: int) -> None:
    for _ in range(LONGEST_WAIT):
        if latest[0] >= job:
            return
        _yield_core()
