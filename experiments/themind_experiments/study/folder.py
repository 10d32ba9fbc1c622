"""A study's folder: its config, a record for each participant, and a replay for each game."""

import json
import secrets
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError

from themind._plumbing.files import write_atomically
from themind._plumbing.versions import check_stamp, stamp
from themind.live_replay import reopen
from themind_experiments.study.config import Study, load_study
from themind_experiments.typed import to_yaml

DROPPED_OUT_AFTER = timedelta(hours=1)


class PlannedGame(BaseModel):
    condition: str
    seed: int
    ending: str | None = None
    pauses: int = 0


class Participant(BaseModel):
    """All that is stored about a person. It is first written when they consent."""

    number: int
    id: str
    token: str
    code: str
    games: list[PlannedGame]
    started: datetime
    finished: datetime | None = None
    introduced: bool = False
    simulated: bool | None = None  # an agent stood in for them; None if that was not recorded
    answers: dict[str, dict[str, int | str]] = {}  # by condition and question

    @property
    def order(self) -> list[str]:
        return list(dict.fromkeys(game.condition for game in self.games))


def now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)


def enrol(study: Study, others: Iterable[Participant], id: str, token: str) -> Participant:
    """Give them the order that has the fewest people, not counting those who dropped out."""
    others = list(others)
    recently = now() - DROPPED_OUT_AFTER
    active = Counter(tuple(p.order) for p in others if p.finished or p.started > recently)
    order = min(study.orders(), key=lambda order: active[tuple(order)])
    conditions = [condition for condition in order for _ in range(study.games)]
    return Participant(
        number=max((other.number for other in others), default=0) + 1,
        id=id,
        token=token,
        code=study.completion_code or f"M{secrets.token_hex(4).upper()}",
        games=[PlannedGame(condition=name, seed=secrets.randbits(48)) for name in conditions],
        started=now(),
        simulated=False,
    )


class StudyFolder:
    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        self._config = self.path / "study.yaml"

    @property
    def begun(self) -> bool:
        """An organiser may have a study.yaml and participants/ too, which must stay as they are."""
        people, games = self.path / "participants", self.path / "games"
        nobody_yet = people.is_dir() and games.is_dir() and not any(people.glob("[!.]*"))
        return self._config.is_file() and (nobody_yet or any(self._read_participants()))

    def study(self) -> Study:
        if not self.begun:
            raise ValueError(f"{self.path} is not a study's folder: no study has begun there")
        return load_study(self._config)

    def replay_path(self, participant: Participant, place: int) -> Path:
        return self.path / "games" / f"{participant.number:04}-{place + 1:02}.json"

    def participants(self) -> list[Participant]:
        return sorted(self._read_participants(), key=lambda participant: participant.number)

    def _read_participants(self) -> Iterator[Participant]:
        return map(_read, (self.path / "participants").glob("[0-9]*.json"))

    def save(self, participant: Participant) -> None:
        stored = {"stamp": stamp("participant"), **participant.model_dump(mode="json")}
        path = self.path / "participants" / f"{participant.number:04}.json"
        write_atomically(path, json.dumps(stored, indent=2))

    @contextmanager
    def held_for(self, study: Study) -> Iterator[None]:
        """Start or resume the study here, and keep any other server out meanwhile."""
        if not self.begun and any(self.path.glob("[!.]*")):
            raise ValueError(f"{self.path} holds other files; choose another --out")
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self.path / ".lock").acquire(timeout=0)
        except Timeout:
            raise ValueError(f"the study in {self.path} is already running") from None
        with lock:
            if participants := self.participants():
                self._resume(study, participants)
            write_atomically(self._config, to_yaml(study.model_dump(mode="json")))
            for part in ("games", "participants"):
                (self.path / part).mkdir(exist_ok=True)
            yield

    def _resume(self, study: Study, participants: list[Participant]) -> None:
        began = dict(self.study())
        for key, value in study:
            if key not in ("format", "participants") and value != began[key]:
                raise ValueError(
                    f"{key} has changed since people took part; choose another --out, or go on "
                    f"with `themind study {self._config} --out {self.path}`"
                )
        if any(participant.simulated for participant in participants):
            raise ValueError(f"{self.path} holds a rehearsal; for people, choose another --out")
        for participant in participants:
            for place, game in enumerate(participant.games):
                if not game.ending and (path := self.replay_path(participant, place)).exists():
                    reopen(path)


def _read(path: Path) -> Participant:
    try:
        stored = json.loads(path.read_bytes())
        check_stamp(stored.get("stamp") if isinstance(stored, dict) else None, "participant", path)
        return Participant.model_validate(stored)
    except (json.JSONDecodeError, UnicodeError, ValidationError):
        raise ValueError(f"{path} is damaged") from None
