"""The arrays that hold games, shared by the single-game and the batched interfaces."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from themind._plumbing.threads import each, split
from themind._plumbing.validation import plain
from themind.core.chance import skipped
from themind.core.observation import OBSERVATION
from themind.core.phases import Finals, Rows
from themind.core.records import GAME, STATUS, Array
from themind.core.state import STATE, write_states
from themind.core.stepping import Copies, resume_games, start_games, step_games
from themind.settings import Settings, Start

Seed = int | Sequence[int | None] | Array | None
Options = Mapping[str, Any] | Sequence[Mapping[str, Any] | None] | None

FIXED_SETTINGS = ("players", "sacrifice", "patience")  # the arrays and the spaces depend on them
_NO_ROOM = (np.zeros((0, 0, 0), np.float32), np.zeros((0, 0, 0), np.int8), np.zeros(0, STATUS))


class Tables:
    """`observations`, `masks` and `statuses` follow the games in place."""

    def __init__(
        self,
        settings: Settings,
        games: int,
        restarts: bool = False,
        threads: int = 1,
        final_state: bool = False,
    ) -> None:
        self.settings, self._options = settings, (restarts, threads, final_state)
        self.started = self._seeded = False
        self._rules = settings.record()
        self._make_room(games)

    def _make_room(self, games: int) -> None:
        settings, (restarts, threads, final_state) = self.settings, self._options
        self.games, self.statuses = np.zeros(games, GAME), np.zeros(games, STATUS)
        self.observations = np.zeros((games, settings.players, OBSERVATION.size), np.float32)
        self.masks = np.zeros((games, settings.players, settings.actions), np.int8)
        views = OBSERVATION.named(self.observations)
        self._rows = Rows(self.games, views, self.masks, self.statuses)
        room = games * restarts
        self._final_observations = np.zeros((room, *self.observations.shape[1:]), np.float32)
        self._finals = Finals(
            np.zeros(room, np.int64),
            OBSERVATION.named(self._final_observations),
            np.zeros(room * final_state, GAME),
        )
        self._arrays = (self._rules, self._rows, self._finals)
        self._spans = split(games, threads)

    def __getstate__(self) -> tuple[Any, ...]:
        shape = (self.settings, len(self.games), *self._options)
        return shape, self.started, self._seeded, self._rows

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        """Copy into arrays of our own, since a pickle's may be read-only or shared."""
        shape, started, seeded, rows = state
        Tables.__init__(self, *shape)
        self.started, self._seeded = started, seeded
        for own, stored in zip(self._rows, rows, strict=True):
            _bytes(own)[...] = _bytes(stored)

    def change(self, **changes: Any) -> None:
        settings = self.settings.but(**changes)
        for name in FIXED_SETTINGS:
            if getattr(settings, name) != getattr(self.settings, name):
                raise ValueError(f"{name} cannot be changed; make a new environment instead")
        self.settings, self._rules[:] = settings, settings.record()
        self.statuses["quiet_until"] = 0

    def start(self, seed: Seed, options: Options, only: Array | None = None) -> None:
        """Start every game anew, or those with these indices."""
        which = np.arange(len(self.games)) if only is None else only
        openings = self._openings(options, which)
        # Until a seed is given, a full reset draws fresh entropy, so copies deal different cards.
        if seed is not None or (only is None and not self._seeded):
            self.games["games"]["state"][which] = self._streams(seed)[which]
            self._seeded = seed is not None
        for opening, games in openings:
            start_games(games.view(np.uint64), self._rules, opening, self._rows)
        self.started = True

    def keep(self, which: Array) -> None:
        self.resume(_bytes(self.games)[which].view(GAME)[:, 0])

    def deal(self, seed: int, tables: Array, rounds: Array) -> None:
        first = _generator(seed).random_raw(tables.max() + 1)[tables]
        self.games["games"]["state"], self._seeded = skipped(first, rounds), True
        self.start(None, None)

    def resume(self, games: Array) -> None:
        """Go on from these records, which must be sound."""
        self._make_room(len(games))
        _bytes(self.games)[...] = _bytes(games)
        resume_games(np.arange(len(games), dtype=np.uint64), self._rules, self._rows)
        self.started = self._seeded = True

    def step(self, task: int, actions: Array, copies: Copies = _NO_ROOM) -> None:
        if len(self._spans) == 1:
            step_games(task, self._spans[0], actions, copies, self._arrays)
        else:
            each(lambda span: step_games(task, span, actions, copies, self._arrays), self._spans)

    def room_for_copies(self) -> Copies:
        observations = np.empty(self.observations.shape, np.float32)
        return observations, np.empty(self.masks.shape, np.int8), np.empty(len(self.games), STATUS)

    def finals(self) -> tuple[Array, Array]:
        """The indices and last observations of the games that the last step started anew."""
        return self._filled(self._finals.indices), self._filled(self._final_observations)

    def final_states(self) -> Array:
        return self._states(self._filled(_bytes(self._finals.games)).view(GAME)[:, 0])

    def states(self) -> Array:
        self.require_started()
        return self._states(self.games)

    def require_started(self) -> None:
        if not self.started:
            raise RuntimeError("there is no game yet: call reset() first")

    def _filled(self, room: Array) -> Array:
        if len(self._spans) == 1:
            return room[: self._spans[0].restarted[0]].copy()
        return np.concatenate([room[first : first + n[0]] for first, _, n in self._spans])

    def _states(self, games: Array) -> Array:
        states = np.zeros((len(games), STATE.size), np.float32)
        write_states(games, self.settings.players, STATE.named(states))
        return states

    def _openings(self, options: Any, which: Array) -> list[tuple[Array, Array]]:
        """Each position to start from, with its games. Options are for all, or a list."""
        if options is None:
            return [(self._rules["opening"].copy(), which)]
        if not isinstance(options := plain(options), list | tuple):
            return [(Start.from_options(options).record(self.settings), which)]
        if len(options) != len(self.games):
            raise ValueError(f"options lists {len(options)} entries for {len(self.games)} games")
        starts = [Start.from_options(options[game]).record(self.settings) for game in which]
        return list(zip(starts, which[:, None], strict=True))

    def _streams(self, seed: Any) -> Array:
        """A seed for all games, or a list in which None leaves a game's stream running."""
        games = len(self.games)
        if isinstance(seed, str) or not np.iterable(seed):
            return _generator(seed).random_raw(games)
        if len(seed := list(seed)) != games:
            raise ValueError(f"seed lists {len(seed)} seeds for {games} games")
        streams = self.games["games"]["state"].copy() if self._seeded else self._streams(None)
        for game, own in enumerate(seed):
            if own is not None:
                streams[game] = _generator(own).random_raw()
        return streams


def _bytes(records: Array) -> Array:
    """NumPy copies records field by field, and bytes many times faster."""
    return records[..., None].view(np.uint8)


def _generator(seed: Any) -> np.random.PCG64:
    if seed is not None and not (isinstance(seed, int | np.integer) and seed >= 0):
        raise ValueError(f"seed must be a whole number from 0 up, or None, not {seed!r}")
    return np.random.PCG64(seed)
