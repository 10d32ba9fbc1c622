"""Replies that have been paid for, kept as they arrive."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from threading import Lock
from typing import Any

from themind._plumbing.versions import check_stamp, stamp


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]


class Journal:
    """A line of JSON for each reply, after one with the version. With no path, only in memory."""

    def __init__(self, path: Path | None) -> None:
        self.path, self._lock = path, Lock()
        self.replies: dict[str, str] = {}
        if path is None:
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        if not path.exists() or not path.stat().st_size:
            self._write(stamp("journal"))
        with path.open("rb") as file:
            entries = map(_entry, filter(bytes.strip, file))
            check_stamp(next(entries, None), "journal", path)
            self.replies = {entry["key"]: entry["reply"] for entry in entries if "key" in entry}

    def add(self, key: str, prompt: str, reply: str) -> None:
        with self._lock:
            self.replies[key] = reply
            self._write({"key": key, "prompt": prompt, "reply": reply})

    def delete(self) -> None:
        if self.path:
            self.path.unlink(missing_ok=True)

    def _write(self, entry: dict[str, Any]) -> None:
        if self.path:
            with self.path.open("ab+") as file:
                file.seek(max(file.tell() - 1, 0))
                if file.read() not in (b"", b"\n"):  # a killed process left half a line
                    file.write(b"\n")
                file.write(json.dumps(entry).encode() + b"\n")


def _entry(line: bytes) -> Any:
    with suppress(ValueError):
        return json.loads(line)
    return {}
