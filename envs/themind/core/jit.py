"""How Python becomes machine code, and where that code is kept."""

import hashlib
import inspect
import logging
import os
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.extending import register_jitable
from platformdirs import user_cache_dir

Function = TypeVar("Function", bound=Callable[..., Any])

CORE = Path(__file__).parent
log = logging.getLogger("themind")


# Helpers allocate nothing, so they can do without Numba's reference counting, which is slow.
_HELPER = {"error_model": "numpy", "_nrt": False}


def compiled(function: Function) -> Function:
    """Let kernels call a function. From Python it stays the plain function."""
    return cast(Function, register_jitable(**_HELPER)(function))


def inlined(function: Function) -> Function:
    """Like `compiled`, where the cost of a call shows in the benchmarks."""
    return cast(Function, register_jitable(**_HELPER, forceinline=True)(function))


def kernel(function: Function) -> Function:
    """Compile an entry point on first use. Its callees must be in its own folder or the core."""
    folder = _cache_folder(Path(inspect.getfile(function)).parent)
    settings: Any = numba.config
    usual, settings.CACHE_DIR = settings.CACHE_DIR, str(folder)
    try:
        jit = numba.njit(cache=folder is not None, nogil=True, error_model="numpy")
        return cast(Function, jit(function))
    finally:
        settings.CACHE_DIR = usual


def fixed_types(function: Function) -> Function:
    """Skip Numba's look at a kernel's argument types, which takes longer than a tick of one game.

    The caller must pass the same types every time.
    """
    dispatcher: Any = function
    entry = None

    def call(*arguments: Any) -> Any:
        nonlocal entry
        if entry is None:
            entry = dispatcher.compile(tuple(map(numba.typeof, arguments)))
        return entry(*arguments)

    return cast(Function, call)


def announce_compiling(tell: Callable[[str], None]) -> None:
    """Call `tell` once, if this process has to compile anything."""

    class Once(event.Listener):
        told = False

        def on_start(self, _: event.Event) -> None:
            if not self.told:
                self.told = True
                tell("Compiling for this machine. It takes up to half a minute, and is kept.")

        def on_end(self, _: event.Event) -> None:
            pass

    event.register("numba:compile", Once())


@cache
def _sources(package: Path) -> bytes:
    """Read once, as the package is imported, so that a later edit is not credited to old code."""
    return b"".join(source.read_bytes() for source in sorted(package.glob("*.py")))


@cache
def _cache_folder(package: Path) -> Path | None:
    """Name the cache after the sources, because Numba misses edits to a callee's file."""
    digest = hashlib.sha256(os.environ.get("NUMBA_BOUNDSCHECK", "").encode())
    digest.update(_sources(CORE) + _sources(package))
    root = os.environ.get("NUMBA_CACHE_DIR") or user_cache_dir("themind")
    folder = Path(root, digest.hexdigest()[:16])
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        log.warning("Cannot write to %s, so the game is compiled anew at every start.", folder)
        return None
    return folder
