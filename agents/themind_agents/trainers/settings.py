"""What a config can say about a trainer. Reading these needs no torch."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, field_validator, model_validator

from themind import MAX_PLAYERS, Settings
from themind._plumbing.validation import Checked
from themind.changes import changed
from themind_agents.plugins import NETWORKS, TRAINERS
from themind_agents.tracker.habits import Habits

MAX_ROLLOUT = 2**20  # games times horizon

Share = Annotated[float, Field(ge=0, le=1)]


class Part(Checked):
    """Some of the games of training, played with other settings."""

    share: float = Field(gt=0, le=1, description="Of the games")
    env: dict[str, Any] = Field({}, description="Changes to the config's `env`")
    self_play: bool = Field(False, description="The learner fills every seat, despite `partners`")

    def game(self, base: Settings) -> Settings:
        return Settings.of(changed(base.model_dump(), self.env))


class TrainerSettings(Checked):
    """What every trainer has. One update plays `horizon` steps of `games` games."""

    NETWORK: ClassVar[tuple[str, ...]] = ()  # the keys that `init_from` takes from its agent

    games: int = Field(256, ge=1, le=2**16, description="Games played side by side")
    horizon: int = Field(32, ge=2, le=2**13, description="Steps of each game per update")
    device: Literal["cpu", "cuda"] = Field("cpu", description="Where the networks train")

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if self.games * self.horizon > MAX_ROLLOUT:
            raise ValueError(f"games times horizon is over the limit of {MAX_ROLLOUT:,}")
        return self

    @property
    def parts(self) -> list[Part]:
        """The whole mix, with the config's own `env` first if a share is left for it."""
        return [Part(share=1)]

    @property
    def partner_names(self) -> tuple[str, ...]:
        return ()


class GamesSettings(TrainerSettings):
    """For a trainer that plays through `Games`."""

    mix: tuple[Part, ...] = Field(
        (), max_length=64, description="Shares of the games that have other settings"
    )
    silent_share: Share = Field(0.0, description="Short for a part of `mix` with max_signals=0")
    partners: tuple[str, ...] = Field(
        (), max_length=256, description="The pool for the other seats; none means self-play"
    )
    alike_share: Share = Field(
        0.0, description="Share of the games in which one draw from the pool fills all other seats"
    )
    seat: int | None = Field(
        0, ge=0, lt=MAX_PLAYERS, description="The learner's, beside partners; `any` for all"
    )

    @field_validator("seat", mode="before")
    @classmethod
    def _any_seat(cls, seat: Any) -> Any:
        return None if str(seat).lower() in ("any", "random") else seat

    @model_validator(mode="after")
    def _shares_fit(self) -> Self:
        if sum(part.share for part in self.mix) + self.silent_share > 1 + 1e-9:
            raise ValueError("the shares of mix and silent_share add up to more than 1")
        return self

    @property
    def partner_names(self) -> tuple[str, ...]:
        return self.partners

    @property
    def parts(self) -> list[Part]:
        parts = [*self.mix]
        if self.silent_share:
            parts.append(Part(share=self.silent_share, env={"max_signals": 0}))
        rest = 1 - sum(part.share for part in parts)
        return [Part(share=rest), *parts] if rest > 1e-9 else parts


class Clipping(TrainerSettings):
    """What both PPOs have."""

    epochs: int = Field(2, ge=1, le=100, description="Passes over each rollout")
    minibatches: int = Field(8, ge=1, le=1024, description="Gradient steps per pass")
    learning_rate: float = Field(2e-3, gt=0, le=1, description="Falls linearly to 0")
    gamma: Share = Field(0.95, description="Discount per step")
    gae_lambda: Share = Field(0.8, description="Bias against variance in advantages")
    clip: float = Field(0.2, gt=0, le=1, description="PPO's clip range")
    entropy: float = Field(0.01, ge=0, le=10, description="Weight of the entropy bonus")
    hidden: int = Field(64, ge=4, le=1024, description="Width of the hidden layers")

    @model_validator(mode="after")
    def _enough_games(self) -> Self:
        if self.minibatches > self.games:
            raise ValueError(f"minibatches ({self.minibatches}) exceeds games ({self.games})")
        return self


class PPOSettings(GamesSettings, Clipping):
    NETWORK = (
        "network",
        "memory",
        "memory_size",
        "hidden",
        "layers",
        "options",
        "habits",
        "free_waits",
    )

    network: str = Field(
        "tracker", description="`raw`, `tracker` or your own. By default it follows from `memory`."
    )
    memory: Literal["none", "lstm", "gru", "tracker"] = Field(
        "tracker", description="By default `tracker`, or `lstm` for any other network"
    )
    memory_size: int = Field(64, ge=1, le=1024, description="Units of a raw network's memory")
    layers: int = Field(1, ge=1, le=8, description="Hidden layers after that memory")
    options: dict[str, Any] = Field({}, description="Keyword arguments for your own network")
    critic: Literal["central", "independent"] = Field(
        "central", description="MAPPO, whose critic sees `state()`, or IPPO"
    )
    optimizer: Literal["adam", "muon"] = Field(
        "adam", description="Muon takes the hidden layers' matrices, and leaves the rest to Adam"
    )
    precision: Literal["full", "mixed"] = Field(
        "full", description="Mixed multiplies in bfloat16, on processors that have it"
    )
    first_spread: float = Field(
        0.1,
        ge=0,
        le=3,
        description="Exploration in ln wait, at first; 0 leaves waits to the order loss",
    )
    last_spread: float = Field(0.05, ge=0.01, le=3, description="The same, at the end")
    belief_loss: float = Field(
        0, ge=0, le=1e4, description="Weight of predicting the hidden tempos and gaps"
    )
    order_loss: float = Field(
        300,
        ge=0,
        le=1e4,
        description="Weight of the chance of a wrong order. By default 0, except for the tracker.",
    )
    false_stop: Share = Field(0.1, description="In that loss, a stop that pre-empts a card")
    curriculum: Share = Field(
        0.0, description="Share of training in which `last_level` grows to its full value"
    )
    habits: Habits = Field(Habits(), description="The tracker's constants")
    free_waits: bool = Field(False, description="The tracker's waits may leave its shared curve")

    @model_validator(mode="before")
    @classmethod
    def _defaults_of_the_network(cls, values: Any) -> Any:
        if not isinstance(values, Mapping):
            return values
        tracks = str(values.get("memory", "tracker")).lower() == "tracker"
        network = values.get("network", "tracker" if tracks else "raw")
        network = network.strip().lower() if isinstance(network, str) else network
        defaults = {} if network == "tracker" else {"memory": "lstm", "order_loss": 0}
        return {**defaults, **values, "network": network}

    @model_validator(mode="after")
    def _suits_the_network(self) -> Self:
        NETWORKS.require(self.network)
        if self.network == "tracker" and self.memory == "lstm":
            raise ValueError("memory: lstm needs network: raw")
        for_tracker = self.memory == "tracker" or self.free_waits or self.habits != Habits()
        if self.network != "tracker" and for_tracker:
            raise ValueError("memory: tracker, habits and free_waits need network: tracker")
        if self.first_spread < 0.01 and (self.first_spread or not self.order_loss):
            raise ValueError("first_spread must be at least 0.01, or 0 beside an order_loss")
        if self.options and self.network in ("raw", "tracker"):
            raise ValueError(f"options are for your own network; {self.network} takes none")
        return self


class SB3Settings(Clipping):
    NETWORK = ("algorithm", "decisions", "waits", "hidden")

    algorithm: Literal["ppo", "maskable", "recurrent"] = Field(
        "ppo", description="PPO, MaskablePPO or RecurrentPPO"
    )
    decisions: bool = Field(False, description="Learn on decisions instead of ticks")
    waits: int = Field(24, ge=2, le=1024, description="On decisions: log-spaced waits to pick from")
    wait_bias: float = Field(
        3.0, ge=0, le=20, description="On ticks: the head start of waiting, in logits"
    )


def settings_of(trainer: str) -> type[TrainerSettings]:
    ours: dict[str, type[TrainerSettings]] = {"ppo": PPOSettings, "sb3": SB3Settings}
    return ours.get(trainer) or TRAINERS[trainer].Settings
