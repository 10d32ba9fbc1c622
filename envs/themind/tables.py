"""The arrays that hold games, shared by the single-game and the batched interfaces."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any

import numpy as np

from themind.core.observation import OBSERVATION
from themind.core.records import GAME, STATUS, Array
from themind.core.state import STATE, write_states
from themind.core.stepping import start_games
from themind.settings import Settings, Start


class Tables:
    def __init__(self, settings: Settings, games: int) -> None:
        self.settings = settings
        self.rules = settings.record()
        self.games = np.zeros(games, GAME)
        self.views = np.zeros((games, settings.players), OBSERVATION.dtype)
        self.started = False
        self._seeded = False
        self._observations = (games, settings.players, OBSERVATION.size)
        self._masks = (games, settings.players, settings.actions)

    def change(self, **changes: Any) -> None:
        self.settings = self.settings.but(**changes)
        self.rules[:] = self.settings.record()

    def start(self, seed: int | None, options: Mapping[str, Any] | None) -> None:
        if seed is not None and not (isinstance(seed, Integral) and seed >= 0):
            raise ValueError(f"seed must be a whole number from 0 up, or None, not {seed!r}")
        opening = self.rules["opening"].copy()
        if options is not None:
            opening = Start.from_options(options).record(self.settings)
        # Until a seed is given, every reset draws fresh entropy, so copies deal different cards.
        if seed is not None or not self._seeded:
            streams = np.random.PCG64(seed).random_raw(len(self.games))
            self.games["games"]["state"] = streams
            self._seeded = seed is not None
        start_games(self.games, self.rules, opening, self.views)
        self.started = True

    def outputs(self) -> tuple[Array, Array, Array]:
        """New arrays for a step's observations, masks and statuses."""
        return (
            np.empty(self._observations, np.float32),
            np.empty(self._masks, np.int8),
            np.empty(len(self.games), STATUS),
        )

    def finals(self, games: int) -> tuple[Array, Array]:
        """Room for the indices and last observations of games that end and start anew."""
        return np.zeros(games, np.int64), np.zeros((games, *self._observations[1:]), np.float32)

    def states(self) -> Array:
        self.require_started()
        states = np.zeros((len(self.games), STATE.size), np.float32)
        write_states(self.games, self.settings.players, STATE.named(states))
        return states

    def require_started(self) -> None:
        if not self.started:
            raise RuntimeError("there is no game yet: call reset() first")
