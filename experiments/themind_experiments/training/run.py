"""A run directory: what it holds, and who may write to it."""

import csv
import json
import platform
import re
import shlex
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from importlib import metadata
from itertools import count
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from themind._plumbing.files import write_atomically
from themind._plumbing.versions import check_stamp, stamp
from themind_agents.loading import BEST, EVALUATION, LAST, likely_run
from themind_experiments.training.config import Config, upgraded
from themind_experiments.training.inputs import Inputs, suffix_of
from themind_experiments.typed import blaming, read_yaml, to_yaml

LOCK = ".lock"
LIBRARIES = {"themind", "numpy", "numba", "torch", "gymnasium", "stable_baselines3", "sb3_contrib"}


class Run:
    def __init__(self, path: str | Path) -> None:
        self.path = path = Path(path).expanduser()
        self.config_file, self.facts_file = path / "config.yaml", path / "run.json"
        self.metrics_file, self.evaluation_file = path / "metrics.csv", path / EVALUATION
        self.best, self.last = path / BEST, path / LAST
        self.checkpoint, self.tensorboard = path / "checkpoint.safetensors", path / "tensorboard"

    @property
    def finished(self) -> bool:
        return self.evaluation_file.exists()

    @property
    def resume_command(self) -> str:
        return f"themind resume {shlex.quote(str(self.path))}"

    def config(self) -> Config:
        if not self.path.exists():
            meant = likely_run(self.path)
            advice = f"; did you mean '{meant}'?" if meant else ""
            raise ValueError(f"there is no run {self.path}{advice}")
        if not self.config_file.is_file():
            raise ValueError(f"{self.path} is not a run directory: it has no config.yaml")
        if self.facts_file.exists():
            check_stamp(_read_json(self.facts_file), "run", self.facts_file)
        with blaming(self.config_file):
            return Config.of(upgraded(read_yaml(self.config_file)))

    def started(self) -> float:
        return datetime.fromisoformat(_read_json(self.facts_file)["started"]).timestamp()

    def inputs(self, config: Config) -> Inputs:
        """This run's own copies of the agents that it builds on."""
        copies = self._copies(config).items()
        return {agent: path.read_bytes() for agent, path in copies if path.exists()}

    def keep_inputs(self, config: Config, inputs: Inputs) -> None:
        for agent, path in self._copies(config).items():
            if agent in inputs and not path.exists():
                path.parent.mkdir(exist_ok=True)
                write_atomically(path, inputs[agent])

    def _copies(self, config: Config) -> dict[str, Path]:
        agents = enumerate(dict.fromkeys(config.agents))
        return {agent: self.path / "inputs" / f"{at}{suffix_of(agent)}" for at, agent in agents}

    def metrics(self) -> list[dict[str, float]]:
        """One row per update. Rows with a check also have `levels_mean` and `win_rate`."""
        with self.metrics_file.open(newline="") as file:
            return [{k: float(v) for k, v in row.items() if v} for row in csv.DictReader(file)]

    def evaluation(self) -> dict[str, Any]:
        return _read_json(self.evaluation_file)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """The operating system drops the lock when its holder dies, however that happens."""
        try:
            lock = FileLock(self.path / LOCK).acquire(timeout=0)
        except Timeout:
            raise ValueError(f"another process is writing to {self.path}") from None
        with lock:
            yield

    def begin(self, config: Config) -> None:
        write_atomically(self.config_file, to_yaml(config.plain()))

    def record_facts(self, config: Config) -> None:
        if self.facts_file.exists():
            return
        versions = {"python": platform.python_version()}
        for library in sorted(LIBRARIES):
            with suppress(metadata.PackageNotFoundError):
                versions[library] = metadata.version(library)
        started = datetime.now().astimezone().isoformat(timespec="seconds")
        facts = stamp("run") | {"seed": config.seed, "started": started, "versions": versions}
        write_atomically(self.facts_file, json.dumps(facts, indent=2))


def require_unused(path: Path) -> None:
    leftovers = (LOCK, ".partial")
    if path.is_file() or (
        path.exists() and any(not entry.name.endswith(leftovers) for entry in path.iterdir())
    ):
        run = Run(path)
        hint = f", or continue it with: {run.resume_command}" if run.config_file.exists() else ""
        raise ValueError(f"{path} is already in use; choose another --out{hint}")


def file_name(name: str) -> str:
    plain = re.sub(r"[^\w.=,-]+", "_", name).strip(".") or "run"
    return plain if len(plain) <= 60 else f"{plain[:50]}~{zlib.crc32(name.encode()):08x}"


def new_directory(parent: Path, name: str) -> Path:
    """Claim `parent/name-1`, or the first such name that is free."""
    parent.mkdir(parents=True, exist_ok=True)
    for number in count(1):
        path = parent / f"{file_name(name)}-{number}"
        with suppress(FileExistsError):
            path.mkdir()
            break
    return path


def _read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise ValueError(f"{path} is cut short or damaged: {error}") from None
