"""Everything that can be set about a game, and its translation for the compiled core."""

import warnings
from collections.abc import Generator, Mapping
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, ValidationInfo, field_serializer, field_validator, model_validator

from themind._plumbing.validation import Checked, choose, likely_meant, no_value, plain, suggest
from themind.core.observation import MAX_PATIENCE, MAX_SIGNALS
from themind.core.records import (
    ACTIONS,
    DECK,
    MAX_LEVEL,
    MAX_LIVES,
    MAX_PLAYERS,
    MAX_STARS,
    OPENING,
    RULES,
    UNLIMITED,
    Array,
)

PUBLISHED_LAST_LEVEL = {2: 12, 3: 10, 4: 8}
FOREVER = 2**62
DELAY_PER_WEBER = 3

Level = Annotated[int, Field(ge=1, le=MAX_LEVEL)]
Weight = Annotated[float, Field(ge=-1e6, le=1e6)]


class Clock(Checked):
    """How unreliable a player's sense of time is. Values left out are those of "human"."""

    tempo: float = Field(0.4, ge=0, le=3, description="Spread of ln rate between players")
    weber: float = Field(0.14, ge=0, le=1, description="Spread of ln rate between silences")
    drift: float = Field(0.02, ge=0, le=1, description="Step of a random walk that focus resets")
    lag: float = Field(1.0, ge=1e-9, le=1000, description="Longest reaction time, in counts")


CLOCKS = {
    "perfect": Clock(tempo=0, weber=0, drift=0),
    "steady": Clock(tempo=0.1, weber=0.07, drift=0.01),
    "human": Clock(),
    "novice": Clock(weber=0.4),
}


class Rewards(Checked):
    cards: Weight = Field(1.0, description="Shared out over the well-played cards of each level")
    level: Weight = Field(0.0, description="For each level cleared")
    mistake: Weight = Field(0.0, description="For each life lost")
    time: Weight = Field(0.0, description="For each unit of hidden time, paid with the event")


class Settings(Checked):
    players: int = Field(2, ge=2, le=MAX_PLAYERS, description="Players at the table")
    mode: Literal["campaign", "normal", "blind"] = Field(
        "campaign", description="A campaign is the normal game, then blind mode"
    )
    first_level: Level = Field(1, description="Where the game starts")
    last_level: Level = Field(
        MAX_LEVEL, description='Or "published": 12, 10 or 8 for 2, 3 or 4 players'
    )
    clock: Any = Field(
        "human",
        description="A named clock, a `Clock`, or a list of one per seat",
    )
    focus: Literal["auto", "manual"] = Field(
        "auto", description='In manual focus, play means "my hand is on the table"'
    )
    sacrifice: bool = Field(False, description="Adds the action that plays one's highest card")
    patience: int = Field(200, ge=1, le=MAX_PATIENCE, description="The count at which waiting ends")
    max_signals: int | None = Field(
        None, ge=0, le=MAX_SIGNALS, description="Stops plus hand moves per player and level"
    )
    max_events: int = Field(10_000, ge=1, le=10**9, description="Table events before truncation")
    max_cycles: int | None = Field(None, ge=1, le=10**15, description="Steps before truncation")
    practice: bool = Field(False, description="The last life is never lost, so all levels are met")
    rewards: Rewards = Field(Rewards(), description="Weights of the reward")

    # `last_level` reads as a number, but is copied and stored as the word, so it follows `players`.
    _published: bool = False

    @field_validator("last_level", mode="before")
    @classmethod
    def _level_for_players(cls, level: Any, info: ValidationInfo) -> Any:
        return PUBLISHED_LAST_LEVEL[info.data.get("players", 2)] if _is_published(level) else level

    @model_validator(mode="wrap")
    @classmethod
    def _remember_published(cls, values: Any, validate: Any) -> Any:
        settings = validate(values)
        if isinstance(values := plain(values), dict):
            settings._published = _is_published(values.get("last_level"))
        return settings

    @field_serializer("last_level")
    def _level_as_given(self, level: int) -> int | str:
        return "published" if self._published else level

    def __iter__(self) -> Generator[tuple[str, Any], None, None]:
        yield from (vars(self) | {"last_level": self._level_as_given(self.last_level)}).items()

    @model_validator(mode="before")
    @classmethod
    def _clock_is_not_empty(cls, values: Any) -> Any:
        if isinstance(values, Mapping) and plain(values.get("clock")) == {}:
            raise ValueError(no_value("clock"))
        return values

    @classmethod
    def advice(cls, key: object) -> str:
        return f"did you mean 'clock.{key}'?" if key in Clock.model_fields else super().advice(key)

    @field_validator("clock")
    @classmethod
    def _clocks(cls, clock: Any) -> Any:
        def one(clock: Any) -> str | Clock:
            if clock is None:
                raise ValueError(f"{suggest(clock, CLOCKS)}, not None")
            return choose("clock", clock, CLOCKS) if isinstance(clock, str) else Clock.of(clock)

        return tuple(map(one, clock)) if isinstance(clock, list | tuple) else one(clock)

    @field_serializer("clock")
    def _plain_clocks(self, clock: Any) -> Any:
        if isinstance(clock, tuple):
            return [self._plain_clocks(one) for one in clock]
        return clock if isinstance(clock, str) else dict(clock)

    @model_validator(mode="after")
    def _agree(self) -> Self:
        if self.first_level > self.last_level:
            raise ValueError(f"first_level {self.first_level} is past last_level {self.last_level}")
        if len(self.clocks) != self.players:
            raise ValueError(f"clock lists {len(self.clocks)} clocks for {self.players} players")
        return self

    @property
    def clocks(self) -> list[Clock]:
        """One per seat."""
        given = self.clock if isinstance(self.clock, tuple) else [self.clock] * self.players
        return [CLOCKS[clock] if isinstance(clock, str) else clock for clock in given]

    @property
    def actions(self) -> int:
        return len(ACTIONS) if self.sacrifice else len(ACTIONS) - 1

    @property
    def levels(self) -> list[tuple[int, bool]]:
        """Each (level, blind) of a full game, in order."""
        blind = self.mode == "blind"
        levels = [(level, blind) for level in range(self.first_level, self.last_level + 1)]
        if self.mode == "campaign":
            levels += [(level, True) for level in range(1, self.last_level + 1)]
        return levels

    def but(self, **changes: Any) -> "Settings":
        return Settings.of(dict(self) | changes)

    def record(self) -> Array:
        rules = np.zeros(1, RULES)
        for name in ("players", "last_level", "patience", "max_events", "sacrifice", "practice"):
            rules[name] = getattr(self, name)
        rules["max_signals"] = UNLIMITED if self.max_signals is None else self.max_signals
        rules["max_cycles"] = self.max_cycles or FOREVER
        rules["campaign"] = self.mode == "campaign"
        rules["manual_focus"] = self.focus == "manual"
        rules["delay"] = DELAY_PER_WEBER * max(clock.weber for clock in self.clocks)
        for seat, clock in enumerate(self.clocks):
            for name, value in clock:
                rules["clocks"][name][0, seat] = value
        for name, value in self.rewards:
            rules["rewards"][name] = value
        rules["opening"] = Start().record(self)
        return rules


class Start(Checked):
    """The options of `reset`: a position to start from."""

    level: Level | None = None
    lives: int | None = Field(None, ge=1, le=MAX_LIVES)
    stars: int = Field(1, ge=0, le=MAX_STARS)
    blind: bool = False
    hands: list[list[Annotated[int, Field(ge=1, le=DECK)]]] | None = None

    @classmethod
    def from_options(cls, options: Mapping[str, Any] | None) -> Self:
        """Libraries pass options of their own, so only a near miss of ours is an error."""
        if not isinstance(options := plain(options), dict):
            return cls.of(options)
        ours = cls.model_fields
        foreign = [key for key in options if key not in ours and not likely_meant(key, ours)]
        if foreign:
            warnings.warn(f"ignoring unknown reset options {foreign}", stacklevel=5)
        return cls.of({key: value for key, value in options.items() if key not in foreign})

    def record(self, settings: Settings) -> Array:
        opening = np.zeros(1, OPENING)
        opening["level"] = level = self.level or settings.first_level
        if level > settings.last_level:
            raise ValueError(f"level {level} is past last_level {settings.last_level}")
        opening["lives"] = self.lives or settings.players
        opening["stars"] = self.stars
        given = "blind" in self.model_fields_set
        opening["blind"] = self.blind if given else settings.mode == "blind"
        if self.hands is not None:
            _check_hands(self.hands, settings.players)
            for seat, hand in enumerate(self.hands):
                opening["hands"][0, seat, : len(hand)] = sorted(hand)
        return opening


def _is_published(level: Any) -> bool:
    return isinstance(level, str) and level.strip().lower() == "published"


def _check_hands(hands: list[list[int]], players: int) -> None:
    if len(hands) != players:
        raise ValueError(f"hands lists {len(hands)} hands for {players} players")
    if max(map(len, hands)) > MAX_LEVEL:
        raise ValueError(f"hands: a hand holds at most {MAX_LEVEL} cards")
    cards = [card for hand in hands for card in hand]
    if not cards:
        raise ValueError("hands: someone must hold a card")
    for card in cards:
        if cards.count(card) > 1:
            raise ValueError(f"hands: card {card} is dealt twice")
