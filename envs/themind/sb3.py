"""A native Stable-Baselines3 `VecEnv`, in which every seat of every game is one environment."""

from collections.abc import Sequence
from itertools import repeat
from typing import Any

import numpy as np
from gymnasium.spaces import MultiDiscrete

from themind._plumbing.extras import require
from themind._plumbing.validation import plain, switches
from themind.batch import INFO_KEYS, BatchEnv
from themind.core.records import Array
from themind.settings import Settings
from themind.spaces import with_waits
from themind.spectator import RENDERING

require("sb3", "stable_baselines3")

from stable_baselines3.common.vec_env import VecEnv  # noqa: E402

Indices = None | int | Any
Infos = list[dict[str, Any]]
_RESULT_KEYS = ("TimeLimit.truncated", *INFO_KEYS)


def wait_grid(waits: int, patience: int) -> Array:
    """`waits` distinct counts from 0 to `patience`, as near log-spaced as whole numbers allow."""
    if not 2 <= waits <= patience + 1:
        raise ValueError(f"waits must be from 2 to patience + 1 ({patience + 1}), not {waits}")
    spaced = np.geomspace(1, patience + 1, waits).round().astype(np.int64) - 1
    return np.maximum(spaced, np.arange(waits))


class SB3VecEnv(VecEnv):
    """Takes `BatchEnv`'s arguments. On decisions, `waits` offers that many log-spaced counts.

    With `copy=False`, infos hold until the next step. Observations are always fresh, since
    Stable-Baselines3 stores them only after the step that follows.
    """

    def __init__(
        self, games: int = 64, waits: int | None = None, *, copy: bool = True, **config: Any
    ) -> None:
        (self.copy,) = switches(copy=copy)
        self.batch = batch = BatchEnv(games, autoreset=True, **config)
        self.render_mode = batch.render_mode
        self._waits, action_space = np.zeros(0), batch.action_space
        if batch.decisions:
            patience = batch.settings.patience
            self._waits = wait_grid(patience + 1 if waits is None else waits, patience)
            action_space = MultiDiscrete([batch.settings.actions, len(self._waits)])
        elif waits is not None:
            raise ValueError("waits needs decisions=True")
        self._infos: Infos = []
        self._ended_seats: list[int] = []
        self._opening: tuple[Settings, dict[str, Any]] | None = None
        self._attributes: dict[tuple[int, str], Any] = {}
        super().__init__(batch.games * batch.players, batch.observation_space, action_space)
        self.metadata["render_fps"] = RENDERING["render_fps"]

    def reset(self) -> Array:
        observations, info = self.batch.reset(self._seeds[0], self._options_by_game())
        self._reset_seeds()
        self._reset_options()
        self.reset_infos = [self._reset_info(info, seat) for seat in range(self.num_envs)]
        return observations.reshape(self.num_envs, -1)

    def step_async(self, actions: Array) -> None:
        self._actions = np.asarray(actions)

    def step_wait(self) -> tuple[Array, Array, Array, Infos]:
        players = self.batch.players
        observations, rewards, terminated, truncated, info = self.batch.step(self._by_game())
        rewards, dones = rewards.repeat(players), (terminated | truncated).repeat(players)
        infos = self._empty_infos()
        if len(info["final_games"]):
            self._report_endings(infos, truncated, info)
        return observations.reshape(self.num_envs, -1), rewards, dones, infos

    def _empty_infos(self) -> Infos:
        """A new dict for every seat takes longer than the game's step."""
        if self.copy:
            return [{} for _ in repeat(None, self.num_envs)]
        for seat in self._ended_seats:
            self._infos[seat] = {}
        if not self._infos or any(self._infos):  # a wrapper may have written in them
            self._infos = [{} for _ in range(self.num_envs)]
        return self._infos

    def _report_endings(self, infos: Infos, truncated: Array, info: dict[str, Array]) -> None:
        ended, players = info["final_games"], self.batch.players
        columns = [truncated[ended].tolist(), *(info[key][ended].tolist() for key in INFO_KEYS)]
        finals = iter(info["final_obs"].reshape(len(ended) * players, -1))
        opening, self._ended_seats = self._opening_info(ended[0] * players), []
        for game, row in zip(ended.tolist(), zip(*columns, strict=True), strict=True):
            result = dict(zip(_RESULT_KEYS, row, strict=True))
            for seat in range(game * players, (game + 1) * players):
                infos[seat] = dict(result, terminal_observation=next(finals))
                self.reset_infos[seat] = opening.copy()
                self._ended_seats.append(seat)

    def _opening_info(self, seat: int) -> dict[str, Any]:
        """Of a seat whose game has just started by itself. It depends on the settings alone."""
        if self._opening is None or self._opening[0] is not self.batch.settings:
            self._opening = self.batch.settings, self._reset_info(self.batch.observe()[1], seat)
        _, info = self._opening
        return info | {"action_mask": info["action_mask"].copy()}

    def _reset_info(self, info: dict[str, Array], seat: int) -> dict[str, Any]:
        game, player = divmod(seat, self.batch.players)
        mask = with_waits(info["action_mask"][game, player], len(self._waits))
        return {"action_mask": mask} | {key: info[key].item(game) for key in INFO_KEYS}

    def _options_by_game(self) -> list[Any] | None:
        options, players = plain(self._options), self.batch.players
        if isinstance(options, dict):  # `set_options` spreads only a true dict over the seats
            options = [options] * self.num_envs
        if len(options) != self.num_envs:
            raise ValueError(f"options lists {len(options)} entries for {self.num_envs} seats")
        by_game = []
        for game in range(self.batch.games):
            given = list(filter(None, options[game * players : (game + 1) * players]))
            if any(other != given[0] for other in given):
                raise ValueError(f"the seats of game {game} were given different options")
            by_game.append(given[0] if given else None)
        return by_game if any(by_game) else None

    def _by_game(self) -> Array:
        actions, shape = self._actions, self.action_space.shape or ()
        if actions.shape != (self.num_envs, *shape):
            raise ValueError(f"actions must have shape {(self.num_envs, *shape)}: one per seat")
        if self.batch.decisions:
            if not 0 <= actions[:, 1].min() <= actions[:, 1].max() < len(self._waits):
                raise ValueError(f"the wait must be from 0 to {len(self._waits) - 1}")
            actions = np.stack([actions[:, 0], self._waits[actions[:, 1]]], axis=1)
        return actions.reshape(self.batch.games, self.batch.players, *shape)

    def action_masks(self) -> Array:
        """In the form that MaskablePPO takes."""
        self.batch.tables.require_started()
        masks = self.batch.tables.masks.reshape(self.num_envs, -1)
        return with_waits(masks.view(bool), len(self._waits))

    def env_method(self, method_name: str, *args: Any, indices: Indices = None, **kw: Any) -> Any:
        seats = list(self._get_indices(indices))
        if method_name in ("reset", "step", "seed"):
            raise ValueError(f"the seats share their games, so call {method_name}() on the VecEnv")
        if method_name == "get_wrapper_attr":
            return self.get_attr(args[0], seats)
        method = self._frames if method_name == "render" else getattr(self, method_name)
        per_seat = method(*args, **kw)
        return [None if per_seat is None else per_seat[seat] for seat in seats]

    def get_attr(self, attr_name: str, indices: Indices = None) -> list[Any]:
        keys, own = [(seat, attr_name) for seat in self._get_indices(indices)], self._attributes
        return [own[key] if key in own else getattr(self, attr_name) for key in keys]

    def set_attr(self, attr_name: str, value: Any, indices: Indices = None) -> None:
        self._attributes |= {(seat, attr_name): value for seat in self._get_indices(indices)}

    def env_is_wrapped(self, wrapper_class: type, indices: Indices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def get_images(self) -> Sequence[Array | None]:
        return self._frames() if self.render_mode == "rgb_array" else [None] * self.num_envs

    def _frames(self) -> list[Any]:
        return [frame for frame in self.batch.render() for _ in range(self.batch.players)]

    def close(self) -> None:
        """There is nothing to release."""
