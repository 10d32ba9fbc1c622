"""Training configs: a YAML file or a shipped name, changed by `key=value` overrides."""

from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any, Self

from pydantic import Field, create_model, field_validator, model_validator

from themind import Settings
from themind._plumbing.validation import Checked, likely_meant, plain
from themind._plumbing.versions import FORMAT_VERSION
from themind.changes import changed
from themind_agents import weights
from themind_agents.loading import BEST
from themind_agents.migrations import settings_from_format_1
from themind_agents.plugins import TRAINERS
from themind_agents.stored import stored_settings
from themind_agents.trainers.settings import TrainerSettings, settings_of
from themind_experiments.training.inputs import file_of
from themind_experiments.typed import as_changes, blaming, find, read_yaml

CONFIGS = Path(__file__).parent / "configs"

Overrides = Iterable[str] | Mapping[str, Any]


class Versioned(Checked):
    format: int = Field(FORMAT_VERSION, ge=1, description="Version of this file's format")

    @model_validator(mode="before")
    @classmethod
    def _not_newer(cls, values: Any) -> Any:
        _refuse_newer(values)
        return values


def _refuse_newer(values: Any) -> None:
    version = values.get("format") if isinstance(values, Mapping) else None
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise ValueError(f"format {version} comes from a newer themind, so upgrade themind")


class Evaluating(Checked):
    games: int = Field(2000, ge=1, le=10**7, description="Games in the final evaluation")
    checks: int = Field(10, ge=1, le=1000, description="Checks during training, to pick the best")
    check_games: int = Field(256, ge=1, le=10**6, description="Games in each check")


class Config(Versioned):
    """What all configs have. `of` adds one heading, named after the trainer."""

    name: str = Field("run", max_length=200, description="By default, the file's name")
    seed: int = Field(0, ge=0, lt=2**31, description="Seeds the games and the networks")
    steps: int = Field(
        2_000_000, ge=0, le=10**12, description="Game steps to train on; 0 for an untrained control"
    )
    threads: int = Field(1, ge=1, le=256, description="For torch; the weights depend on it")
    init_from: str | None = Field(None, description="A run or learned agent to start from")
    env: Settings = Field(Settings(), description="The environment's settings")
    evaluation: Evaluating = Field(Evaluating(), description="How the run is scored")

    @classmethod
    def of(cls, values: Any) -> Any:
        values = plain(values)
        _refuse_newer(values)
        trainer = trainer_in(values)
        kept = {key: value for key, value in values.items() if not _is_trainer(key)}
        kind: Any = _config_for(trainer, settings_of(trainer))
        return super(Config, kind).of(kept | {trainer: values.get(trainer)})

    def __reduce__(self) -> Any:
        return Config.of, (self.plain(),)

    @classmethod
    def advice(cls, key: object) -> str:
        if key == "base":
            return "a file with this key is for `themind sweep` or `themind coplay`"
        advice = super().advice(key)
        if advice.startswith("choose"):
            return f"{advice}; if it is your own trainer, name its file with --plugin"
        return advice

    @field_validator("name", mode="before")
    @classmethod
    def _numbers_are_names(cls, name: Any) -> Any:
        return str(name) if isinstance(name, int | float) else name

    @model_validator(mode="after")
    def _mix_fits(self) -> Self:
        with blaming(f"{self.trainer_name}.mix"):
            for part in self.trainer.parts:
                part.game(self.env)
        return self

    @property
    def trainer_name(self) -> str:
        return [*type(self).model_fields][-1]

    @property
    def trainer(self) -> TrainerSettings:
        return getattr(self, self.trainer_name)

    @property
    def agents(self) -> list[str]:
        """Those that it builds on."""
        return [*self.trainer.partner_names, *filter(None, [self.init_from])]

    def same_but_for_paths(self, other: "Config") -> bool:
        paths: Any = {"name": True, "init_from": True, self.trainer_name: {"partners"}}
        alike = self.model_dump(exclude=paths) == other.model_dump(exclude=paths)
        return alike and len(self.agents) == len(other.agents)

    def plain(self) -> dict[str, Any]:
        return self.model_dump(mode="json")

    def but(self, changes: Mapping[str, Any]) -> "Config":
        return Config.of(changed(self.plain(), changes))


@cache
def _config_for(trainer: str, settings: type[TrainerSettings]) -> type[Config]:
    if trainer in Config.model_fields:
        raise ValueError(f"a trainer cannot be called {trainer}, which is a key of every config")
    heading: dict[str, Any] = {trainer: (settings, ...)}
    return create_model("Config", __base__=Config, **heading)


def _is_trainer(key: Any) -> bool:
    return key not in Config.model_fields and isinstance(key, str) and key in TRAINERS


def trainer_in(values: Mapping[str, Any]) -> str:
    """The trainer that has a heading. `null` switches one off."""
    given = [key for key, value in values.items() if _is_trainer(key) and value is not None]
    if len(given) > 1:
        raise ValueError(f"{given[0]} and {given[1]} are both here; keep one trainer")
    misspelt = (likely_meant(key, TRAINERS.names()) for key in values if not _is_trainer(key))
    return given[0] if given else next(filter(None, misspelt), "ppo")


def load_config(source: str | Path, overrides: Overrides = ()) -> Config:
    """Overrides are `{"env.players": 3}`, or `["env.players=3"]` as on the command line.

    A run directory stands for its own config, starting from its own weights.
    """
    changes = as_changes(overrides)
    if ((run := Path(source).expanduser()) / BEST).exists():
        path = run / "config.yaml"
        # In full, since a bare name such as raw-2p would mean the built-in agent.
        changes = {"init_from": str(run.resolve())} | changes
    else:
        path = find(source, CONFIGS, "config")
    with blaming(f"{source} with the given overrides" if changes else source):
        values = {"name": path.stem, **read_yaml(path)}
        # The network comes with the weights, unless it is described beside or after `init_from`.
        if "init_from" in changes:
            values = changed(values, _network_of(changes["init_from"]))
        elif network := _network_of(values.get("init_from")):
            values = changed(network, values)
        return Config.of(upgraded(changed(values, changes)))


def _network_of(agent: object) -> dict[str, Any]:
    """The settings that shape its network. Without an agent there are none."""
    if not isinstance(agent, str) or agent.lower() == "none":
        return {}
    with blaming("init_from"):
        facts = weights.read(file_of(agent), "weights").facts
        settings = stored_settings(facts)
    return {facts["trainer"]: settings.model_dump(mode="json", include=set(settings.NETWORK))}


def upgraded(values: Mapping[str, Any]) -> dict[str, Any]:
    """A config in today's format. One that gives no format may be as old as format 1."""
    if values.get("format", 1) != 1:
        return dict(values)
    result = {**values, "format": FORMAT_VERSION}
    if "ppo" in values:
        result["ppo"] = settings_from_format_1("ppo", values["ppo"])
    env = values.get("env")
    if "format" in values and isinstance(env, Mapping) and env.keys() >= {"rewards", "max_cycles"}:
        # A run's own config, which wrote "no limit" as nothing at all.
        result["env"] = {key: None if value == {} else value for key, value in env.items()}
    return result
