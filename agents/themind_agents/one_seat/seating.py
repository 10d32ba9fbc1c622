"""Who sits where, and what the partners do."""

from collections.abc import Callable, Mapping, Sequence
from inspect import signature
from typing import Any

import numpy as np

from themind import Array, Settings
from themind._plumbing.validation import suggest
from themind_agents.loading import load_policy
from themind_agents.policy import in_form
from themind_agents.team import Team, seated


class UnknownKeyword(TypeError, ValueError):
    """In Python's own words, by which TorchRL finds out which of its options to leave out."""


def check_keywords(config: Mapping[str, Any], *takers: Callable[..., Any]) -> None:
    named = [name for taker in takers for name in signature(taker).parameters]
    known = [*Settings.model_fields, *(name for name in named if name != "config")]
    for key in config:
        if key not in known:
            raise UnknownKeyword(f"unexpected keyword argument {key!r}; {suggest(key, known)}")


class Seating:
    """The learner's seat in each game. The partners take the other seats, in order."""

    def __init__(
        self, partners: Any, seat: Any, games: int, decisions: bool, game: Settings
    ) -> None:
        self.drawn = isinstance(seat, str) and seat.lower() in ("random", "any")
        if not self.drawn and not (isinstance(seat, int | np.integer) and 0 <= seat < game.players):
            raise ValueError(f'seat must be from 0 to {game.players - 1} or "random", not {seat!r}')
        if isinstance(partners, Sequence | np.ndarray) and not isinstance(partners, str):
            self.partners = [load_policy(partner) for partner in partners]
        else:
            self.partners = [load_policy(partners)] * (game.players - 1)
        for partner in self.partners:
            in_form(partner, decisions)  # refuses a partner that cannot play this form
            if partner.clock and self.drawn:
                raise ValueError(f"{partner.name} brings its own clock, so it needs a fixed seat")
        self._decisions, self._players = decisions, game.players
        self._shape = (games, game.players, 2) if decisions else (games, game.players)
        self._sit(np.full(games, 0 if self.drawn else seat))
        self.clock = self._clock(game)

    def begin(self, rng: np.random.Generator) -> None:
        """Every game is new."""
        games = len(self.seats)
        self.team = Team(self.partners, games, self._decisions, int(rng.integers(2**62)))
        self.draw(np.ones(games, bool), rng)

    def draw(self, new: Array, rng: np.random.Generator) -> None:
        """The marked games are new. Partners see that for themselves."""
        if self.drawn:
            self._sit(np.where(new, rng.integers(self._players, size=len(new)), self.seats))

    def actions(self, own: Any, partners_see: Array) -> Array:
        """Every seat's action, in table order."""
        actions = np.empty(self._shape, np.int64)
        actions[self.own], actions[self.others] = own, self.team.act(partners_see)
        return actions

    def _sit(self, seats: Array) -> None:
        """`own` and `others` index (games, players, ...) arrays, without a copy where they can."""
        self.seats, places = seats, np.arange(self._players - 1)
        others = places + (places >= seats[:, None])
        self.own: tuple[Any, Any] = (slice(None), int(seats[0]))
        self.others: tuple[Any, Any] = (slice(None), others[0] if seats[0] else slice(1, None))
        if self.drawn:
            games = np.arange(len(seats))
            self.own, self.others = (games, seats), (games[:, None], others)

    def _clock(self, game: Settings) -> Any:
        """The table's clock setting, with the partners' own clocks in their seats."""
        seat, clocks = self.seats[0], game.clocks
        clocks.insert(0, clocks.pop(seat))
        clocks = seated(self.partners, game.but(clock=clocks), first_seat=1).clocks
        clocks.insert(seat, clocks.pop(0))
        return game.clock if clocks == game.clocks else clocks
