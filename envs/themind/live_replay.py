"""A replay that grows with its game, and is a whole file after every event."""

import errno
import json
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from themind._plumbing.files import write_atomically
from themind.events import Event
from themind.replay import Replay

# A saved replay ends with its list of events. Those added later get a line each.
_BEGINNING, _END, _NEXT = b'{"stamp"', b"]}", b",\n"


def append_events(path: Path, events: Sequence[Event]) -> None:
    """Add to a saved replay in one write. From then on, killing the process cannot lose it."""
    lines = b"".join(_NEXT + json.dumps(asdict(event)).encode() for event in events)
    with path.open("r+b", buffering=0) as file:
        end = file.seek(-len(_END), os.SEEK_END)
        if file.write(lines + _END) < len(lines + _END):
            file.truncate(file.seek(end) + len(_END))
            file.write(_END)
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(path))


def sync(path: Path) -> None:
    """Return once a power cut could not lose it either. Some disks take tens of milliseconds."""
    with path.open("r+b") as file:
        os.fsync(file.fileno())


def load_so_far(path: str | Path) -> Replay:
    """Load a replay whose game may not have ended, and leave the file as it is."""
    try:
        return Replay.load(path)
    except ValueError:
        return Replay.parse(_untorn(Path(path).read_bytes()), path)


def reopen(path: Path) -> Replay:
    """Load a replay to go on with it."""
    content = path.read_bytes()
    replay = Replay.parse(whole := _untorn(content), path)
    if whole != content:
        write_atomically(path, whole)
    return replay


def _untorn(content: bytes) -> bytes:
    """Keep every whole event. A power cut may tear the last write, or leave zeros in its place."""
    if content.startswith(_BEGINNING):
        written = content.partition(b"\0")[0]
        unclosed = written.removesuffix(b",}").rstrip(b",\n]")
        for mended in (written, unclosed + _END, written.rpartition(_NEXT)[0] + _END):
            with suppress(ValueError):
                json.loads(mended)
                return mended
    return content
