"""Saved games. They hold the events themselves, so they outlive any change to the simulation."""

import json
from dataclasses import asdict
from pathlib import Path

from themind._plumbing.files import write_atomically
from themind._plumbing.validation import Checked
from themind._plumbing.versions import check_stamp, stamp
from themind.events import Event
from themind.settings import Settings


class Replay(Checked):
    settings: Settings
    events: list[Event]
    agents: list[str] = []  # noqa: RUF012 (pydantic copies defaults)

    def save(self, path: str | Path) -> None:
        stored = {
            "stamp": stamp("replay"),
            "settings": self.settings.model_dump(),
            "agents": self.agents,
            "events": [asdict(event) for event in self.events],
        }
        write_atomically(Path(path), json.dumps(stored))

    @classmethod
    def load(cls, path: str | Path) -> "Replay":
        return cls.parse(Path(path).read_bytes(), path)

    @classmethod
    def parse(cls, content: bytes, path: str | Path) -> "Replay":
        """`path` is for the error messages."""
        try:
            stored = json.loads(content)
        except ValueError as error:
            raise ValueError(f"{path} is cut short or is not a replay: {error}") from None
        check_stamp(stored.pop("stamp", None) if isinstance(stored, dict) else None, "replay", path)
        try:
            return cls.of(stored)
        except ValueError as error:
            raise ValueError(f"{path} is damaged: {error}") from None
