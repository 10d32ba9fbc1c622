"""Stable-Baselines3 as a trainer, and its models as agents."""

from typing import Any

import numpy as np
import torch
from gymnasium.spaces import MultiDiscrete
from sb3_contrib import MaskablePPO, RecurrentPPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3 import PPO
from stable_baselines3.common.logger import Logger

from themind import OBSERVATION, WAIT, Settings
from themind.core.records import Array
from themind.core.scales import from_log
from themind.sb3 import SB3VecEnv, wait_grid, with_waits
from themind_agents.learning.settings import SB3Settings
from themind_agents.learning.trainer import Diverged, Trainer, arrays_of, torch_device
from themind_agents.learning.weights import Stored
from themind_agents.policy import Policy, is_new_game, legal_actions

ALGORITHMS: dict[str, Any] = {"ppo": PPO, "maskable": MaskablePPO, "recurrent": RecurrentPPO}
METRICS = ("policy_gradient_loss", "value_loss", "entropy_loss", "approx_kl")


class SB3Policy(Policy):
    """On ticks a policy is a hazard rate, so it is sampled. On decisions it does its likeliest."""

    def __init__(self, network: Any, name: str = "sb3", patience: int | None = None) -> None:
        if network.observation_space.shape != (OBSERVATION.size,):
            raise ValueError(f"{name} takes other observations: {network.observation_space}")
        self.network, self.name, self._patience = network, name, patience
        space = network.action_space
        self.decisions = isinstance(space, MultiDiscrete)
        sizes: list[int] = space.nvec.tolist() if self.decisions else [int(space.n), 0]
        self._actions, self._waits = sizes
        lstm = getattr(network, "lstm_actor", None)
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
        if memory.size:
            extras["state"] = tuple(np.ascontiguousarray(memory.transpose(1, 2, 0, 3)))
            extras["episode_start"] = is_new_game(observations)
        if isinstance(self.network, MaskableActorCriticPolicy):
            legal = legal_actions(observations)[:, : self._actions]
            extras["action_masks"] = with_waits(legal, self._waits)
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(int(rng.integers(2**62)))
            actions, state = self.network.predict(
                observations, deterministic=self.decisions, **extras
            )
        if memory.size:
            memory[:] = np.stack(state).transpose(2, 0, 1, 3)
        if self.decisions:
            patience = round(from_log(observations[0, OBSERVATION.start["patience"]].item()))
            actions[:, 1] = wait_grid(self._waits, patience)[actions[:, 1]]
        return actions


class SB3Trainer(Trainer):
    def __init__(self, game: Settings, settings: SB3Settings, seed: int | None) -> None:
        self.game, self.settings, self.seed = game, settings, seed
        waits = min(settings.waits, game.patience + 1) if settings.decisions else None
        env = SB3VecEnv(settings.games, waits, decisions=settings.decisions, **dict(game))
        recurrent = settings.algorithm == "recurrent"
        shape: dict[str, Any] = {"net_arch": [settings.hidden] * 2}
        if recurrent:
            shape["lstm_hidden_size"] = settings.hidden
        self.model = ALGORITHMS[settings.algorithm](
            "MlpLstmPolicy" if recurrent else "MlpPolicy",
            env,
            n_steps=settings.horizon,
            batch_size=env.num_envs * settings.horizon // settings.minibatches,
            n_epochs=settings.epochs,
            gamma=settings.gamma,
            gae_lambda=settings.gae_lambda,
            clip_range=settings.clip,
            policy_kwargs=shape,
            seed=seed,
            device=torch_device(settings.device),
        )
        self._deal_anew()
        self.model.set_logger(Logger(None, []))
        self.networks, self.optimizer = self.model.policy, self.model.policy.optimizer
        if not settings.decisions:  # a uniform policy hardly ever waits five counts
            self.model.policy.action_net.bias.data[WAIT] += settings.wait_bias

    def update(self, progress: float) -> dict[str, float]:
        model, settings = self.model, self.settings
        model.lr_schedule = lambda _: settings.learning_rate * (1 - progress)
        model.ent_coef = settings.entropy * (1 - progress)
        try:
            model.learn(model.n_envs * settings.horizon, reset_num_timesteps=False)
        except ValueError as error:  # torch's complaint about NaN odds
            if "invalid values" in str(error):
                raise Diverged from None
            raise
        self.check_finite()
        self.steps += settings.games * settings.horizon
        logged = model.logger.name_to_value
        metrics = {name: float(logged[f"train/{name}"]) for name in METRICS}
        return metrics | {"reward_per_step": float(model.rollout_buffer.rewards.mean())}

    def policy(self) -> Policy:
        return SB3Policy(self.networks, patience=self.game.patience)

    def weights(self) -> Stored:
        facts = {"trainer": "sb3", "settings": self.settings.model_dump()}
        return Stored(arrays_of(self.networks.state_dict()), facts)

    def restore(self, stored: Stored) -> None:
        """The games in progress are not kept: new ones start, on deals not seen before."""
        super().restore(stored)
        self._deal_anew()

    def _deal_anew(self) -> None:
        """From a derived seed, so that no evaluation on a small seed meets the training deals."""
        if self.seed is not None:
            seeds = np.random.SeedSequence([self.seed, self.steps]).generate_state(2, np.uint64)
            self.model.set_random_seed(int(seeds[0]) % 2**31)
            self.model.env.seed(int(seeds[1]))
