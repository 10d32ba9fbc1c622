"""Many games stepped at once, as NumPy arrays."""

from collections.abc import Mapping
from copy import deepcopy
from typing import Any

import numpy as np
from gymnasium import logger
from numpy.typing import ArrayLike
from pydantic import Field

from themind import spaces
from themind._plumbing.by_name import by_name
from themind._plumbing.threads import MAX_THREADS
from themind._plumbing.validation import Checked, switches
from themind.core.records import Array
from themind.core.state import STATE
from themind.core.stepping import DECIDE, LOOK, TICK
from themind.settings import Settings
from themind.snapshots import read_games
from themind.spectator import NO_RENDER_MODE, Spectator, checked_render_mode
from themind.tables import Options, Seed, Tables

MAX_GAMES = 2**22
INFO_KEYS = ("level", "lives", "stars", "levels_cleared", "mistakes", "won")
_BATCH_INFO_KEYS = (*INFO_KEYS, "flawed_levels", "cards_played", "time")
_NO_ACTIONS = np.zeros(0, np.int64)

Step = tuple[Array, Array, Array, Array, dict[str, Array]]


class _Shape(Checked):
    games: int = Field(ge=1, le=MAX_GAMES)
    threads: int = Field(ge=1, le=MAX_THREADS)


class BatchEnv:
    """A batch of games, on ticks or, with `decisions=True`, on one step per silence.

    Observations are (games, players, features) float32. Actions are (games, players) integers,
    or (games, players, 2) for decisions. Rewards and flags have one entry per game.

    A game that ends starts anew in the same step. The observation and `info["action_mask"]` are
    then the new game's, and the other infos give the ended game's result. Row i of
    `info["final_obs"]` is the last observation of game `info["final_games"][i]`, and
    `final_state=True` adds `info["final_state"]` likewise. With `autoreset=False` a game stays as
    it ended, with its flags set and no more reward, until it is reset.

    With `copy=False`, what comes back is read-only and holds until the batch's next call.
    """

    def __init__(
        self,
        games: int = 4096,
        threads: int = 1,
        decisions: bool = False,
        copy: bool = True,
        autoreset: bool = True,
        final_state: bool = False,
        render_mode: str | None = None,
        **config: Any,
    ) -> None:
        shape = _Shape.of({"games": games, "threads": threads})
        self.games, self.threads = shape.games, shape.threads
        self.decisions, self.copy, self.autoreset, self.final_state = switches(
            decisions=decisions, copy=copy, autoreset=autoreset, final_state=final_state
        )
        self.tables = Tables(
            Settings.of(config), self.games, self.autoreset, self.threads, self.final_state
        )
        self.players, self.render_mode = self.settings.players, checked_render_mode(render_mode)
        self._spectators: dict[int, Spectator] = {}
        self.observation_space = spaces.observation_space(self.settings)
        self.action_space = spaces.action_space(self.settings, self.decisions)
        self.state_space = spaces.box(STATE)
        self._fit()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_in_place": None}  # see `_fit`

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._fit()

    @property
    def settings(self) -> Settings:
        return self.tables.settings

    def reset(
        self,
        seed: Seed = None,
        options: Options = None,
        only: ArrayLike | None = None,
    ) -> tuple[Array, dict[str, Array]]:
        """Start every game, or `only` those with these indices or marked in this mask.

        `seed` and `options` are for all games, or lists with an entry for each. Options apply to
        these games, not to those that follow them.
        """
        which = None if only is None else self._indices(only)
        self.tables.start(seed, options, which)
        self._watch(which)
        return self.observe()

    def deal(
        self, seed: int, tables: ArrayLike, rounds: ArrayLike
    ) -> tuple[Array, dict[str, Array]]:
        """Like `reset`, to share a seed's games out between batches. Row i starts the game that
        row `tables[i]` of a batch reset with `seed` would play after `rounds[i]` earlier ones."""
        tables, rounds = np.asarray(tables), np.asarray(rounds)
        for numbers in (tables, rounds):
            if numbers.shape != (self.games,) or numbers.dtype.kind not in "iu":
                raise ValueError(f"tables and rounds must be {self.games} whole numbers each")
        if min(tables.min(), rounds.min()) < 0 or tables.max() >= MAX_GAMES:
            raise ValueError(f"tables and rounds start at 0, and tables end below {MAX_GAMES:,}")
        self.tables.deal(seed, tables, rounds)
        self._watch()
        return self.observe()

    def observe(self) -> tuple[Array, dict[str, Array]]:
        """The observations and infos as they stand, without a step."""
        self.tables.require_started()
        observations, _, _, _, info = self._run(LOOK, _NO_ACTIONS)
        return observations, info

    def step(self, actions: Any) -> Step:
        self.tables.require_started()
        return self._run(DECIDE if self.decisions else TICK, self._checked(actions))

    def render(self) -> list[Any]:
        """One frame or text for each game."""
        if self.render_mode is None:
            logger.warn(NO_RENDER_MODE)
            return [None] * self.games
        self.tables.require_started()
        return [self._spectators[game].render(self.render_mode) for game in range(self.games)]

    def state(self) -> Array:
        """(games, state features) float32, hidden cards and clocks included."""
        return self.tables.states()

    def change(self, **settings: Any) -> None:
        """Change settings from the next step on, such as `last_level` for a curriculum.

        `players`, `sacrifice` and `patience` are refused, because the spaces depend on them.
        """
        self.tables.change(**settings)

    def snapshot(self) -> dict[str, Array]:
        """Every game as it stands, random streams included, as plain arrays by name."""
        self.tables.require_started()
        return by_name(self.tables.games, "games")

    def restore(self, snapshot: Mapping[str, Array]) -> None:
        """Return to a snapshot of a batch of this size. A damaged one changes nothing."""
        self.tables.resume(read_games(snapshot, self.games, self.settings, not self.autoreset))
        self._fit()
        self._watch()

    def keep(self, games: ArrayLike) -> None:
        """Drop all but these games, given by index or mask. They go on as they would have."""
        if not len(kept := self._indices(games)):
            raise ValueError("a batch must keep at least one game")
        self.tables.keep(kept)
        self._fit()
        if self.render_mode:
            self._spectators = {
                at: deepcopy(self._spectators[game]) for at, game in enumerate(kept)
            }

    def _indices(self, games: ArrayLike) -> Array:
        self.tables.require_started()
        chosen = np.asarray(games)
        if chosen.dtype == bool and chosen.shape == (self.games,):
            return chosen.nonzero()[0]
        whole = chosen.ndim == 1 and (chosen.dtype.kind in "iu" or not len(chosen))
        if not whole or ((chosen < 0) | (chosen >= self.games)).any():
            raise ValueError(f"choose games by {self.games} booleans, or by indices below that")
        return chosen.astype(np.int64)

    def _run(self, task: int, actions: Array) -> Step:
        tables = self.tables
        if self.copy:
            copies = tables.room_for_copies()
            tables.step(task, actions, copies)
            observations, rewards, terminated, truncated, info = _outcome(*copies)
        else:
            tables.step(task, actions)
            observations, rewards, terminated, truncated, info = self._in_place
            info = info.copy()
        info["final_games"], info["final_obs"] = tables.finals()
        if self.final_state:
            info["final_state"] = tables.final_states()
        if self.render_mode and task != LOOK:
            self._watch(info["final_games"])
        return observations, rewards, terminated, truncated, info

    def _watch(self, new: Array | None = None) -> None:
        """Follow every game for `render`. These have just begun; by default, all."""
        if self.render_mode:
            records = self.tables.games
            for game in range(self.games) if new is None else new.tolist():
                self._spectators[game] = Spectator(records[game], self.players)
            for game, spectator in self._spectators.items():
                spectator.follow(records[game], self.render_mode)

    def _fit(self) -> None:
        """Set up what depends on the tables' arrays."""
        tables, self.games = self.tables, len(self.tables.games)
        seats = (self.games, self.players)
        self._checked = spaces.ActionCheck(seats, self.settings, self.decisions)
        windows = [array.view() for array in (tables.observations, tables.masks, tables.statuses)]
        for window in windows:
            window.flags.writeable = False  # the next step rewrites only what has changed
        self._in_place = _outcome(*windows)


def _outcome(observations: Array, masks: Array, statuses: Array) -> Step:
    info = {key: statuses[key] for key in _BATCH_INFO_KEYS}
    info["action_mask"] = masks
    return observations, statuses["reward"], statuses["terminated"], statuses["truncated"], info
