"""Stable-Baselines3 models as agents."""

from copy import deepcopy
from typing import Any

import numpy as np
from gymnasium.spaces import MultiDiscrete
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy

from themind import OBSERVATION, Array, Settings
from themind.kernels import from_log
from themind.sb3 import wait_grid, with_waits
from themind_agents.policy import Policy, is_new_game, legal_actions
from themind_agents.seeding import seeded


class SB3Policy(Policy):
    """On ticks a policy is a hazard rate, so it is sampled. On decisions it does its likeliest."""

    def __init__(self, network: Any, name: str = "sb3", patience: int | None = None) -> None:
        if network.observation_space.shape != (OBSERVATION.size,):
            raise ValueError(f"{name} takes other observations: {network.observation_space}")
        self.network, self.name, self._patience = network, name, patience
        space = network.action_space
        self.decisions = isinstance(space, MultiDiscrete)
        self._actions, self._waits = map(int, space.nvec if self.decisions else (space.n, 0))
        lstm = getattr(network, "lstm_actor", None)
        self.fixed_rows = not self.decisions  # torch's draws for a row depend on its place
        self.normalizer: Any = None
        self._state_shape = (2, lstm.num_layers, lstm.hidden_size) if lstm else (0,)

    def check(self, settings: Settings) -> None:
        if self._actions > settings.actions:
            raise ValueError(f"{self.name} was trained with sacrifice=True, which this game lacks")
        if self.decisions and self._patience not in (None, settings.patience):
            raise ValueError(
                f"{self.name} picks waits for patience={self._patience}, not {settings.patience}"
            )

    def memory(self, seats: int) -> Array:
        return np.zeros((seats, *self._state_shape), np.float32)

    def act(self, observations: Array, memory: Array, rng: np.random.Generator) -> Array:
        extras: dict[str, Any] = {}
        if memory.size:  # ours is (seats, hidden or cell, layers, units); SB3 has seats third
            extras["state"] = tuple(np.ascontiguousarray(memory.transpose(1, 2, 0, 3)))
            extras["episode_start"] = is_new_game(observations)
        if isinstance(self.network, MaskableActorCriticPolicy):
            legal = legal_actions(observations)[:, : self._actions]
            extras["action_masks"] = with_waits(legal, self._waits)
        with seeded(int(rng.integers(2**62)), self.network.device):
            seen = self.normalizer.normalize_obs(observations) if self.normalizer else observations
            actions, state = self.network.predict(seen, deterministic=self.decisions, **extras)
        if memory.size:
            memory[:] = np.stack(state).transpose(2, 0, 1, 3)
        if self.decisions:
            patience = round(from_log(observations[0, OBSERVATION.start["patience"]].item()))
            actions[:, 1] = wait_grid(self._waits, patience)[actions[:, 1]]
        return actions


def from_model(model: Any, name: str) -> SB3Policy:
    """A user's model, which sees observations scaled as they were in its training."""
    policy = SB3Policy(model.policy, name)
    policy.trusted = False  # its feature extractor is the user's
    if normalizer := model.get_vec_normalize_env():
        policy.normalizer = deepcopy(normalizer)  # of its statistics, without its environments
    elif model._last_obs is not None and (model._last_obs < OBSERVATION.low).any():
        raise ValueError(
            f"{name} trained on rescaled observations; for VecNormalize, load the model with "
            "env=VecNormalize.load(...), and else give a function that rescales and predicts"
        )
    return policy
