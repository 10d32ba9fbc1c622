"""Stable-Baselines3 as a trainer."""

from typing import Any

import numpy as np
from sb3_contrib import MaskablePPO, RecurrentPPO
from stable_baselines3 import PPO
from stable_baselines3.common.logger import Logger

from themind import WAIT
from themind.sb3 import SB3VecEnv
from themind_agents.adapters.sb3 import SB3Policy
from themind_agents.policy import Policy
from themind_agents.trainers.settings import SB3Settings
from themind_agents.trainers.trainer import Diverged, Trainer
from themind_agents.weights import Stored

ALGORITHMS: dict[str, Any] = {"ppo": PPO, "maskable": MaskablePPO, "recurrent": RecurrentPPO}
METRICS = (
    "policy_gradient_loss",
    "value_loss",
    "entropy_loss",
    "approx_kl",
    "clip_fraction",
    "explained_variance",
)


class SB3Trainer(Trainer):
    Settings = SB3Settings
    settings: SB3Settings

    def build(self) -> None:
        game, settings = self.game, self.settings
        waits = min(settings.waits, game.patience + 1) if settings.decisions else None
        env = SB3VecEnv(
            settings.games, waits, copy=False, decisions=settings.decisions, **dict(game)
        )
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
            device=self.device,
        )
        self._deal_anew()
        self.model.set_logger(Logger(None, []))
        self.actor = self.networks = self.model.policy
        self.optimizers = [self.model.policy.optimizer]
        if not settings.decisions:  # a uniform policy hardly ever waits five counts
            self.model.policy.action_net.bias.data[WAIT] += settings.wait_bias

    def learn(self, progress: float) -> dict[str, float]:
        model, settings = self.model, self.settings
        model.lr_schedule = lambda _: settings.learning_rate * (1 - progress)
        model.ent_coef = settings.entropy * (1 - progress)
        usual = np.random.get_state()  # noqa: NPY002 (SB3 shuffles with NumPy's global generator)
        np.random.seed(self.rng.integers(2**32))  # noqa: NPY002
        try:
            model.learn(model.n_envs * settings.horizon, reset_num_timesteps=False)
        except ValueError as error:  # torch's complaint about NaN odds
            if "invalid values" in str(error):
                raise Diverged from None
            raise
        finally:
            np.random.set_state(usual)  # noqa: NPY002
        logged = model.logger.name_to_value
        metrics = {name: float(logged[f"train/{name}"]) for name in METRICS}
        return metrics | {"reward_per_step": float(model.rollout_buffer.rewards.mean())}

    def policy(self) -> Policy:
        policy = SB3Policy(self.networks, patience=self.game.patience)
        policy.raw = True
        return policy

    def start_from(self, stored: Stored) -> None:
        super().start_from(stored)
        self._deal_anew()

    def restore(self, stored: Stored) -> None:
        """The games in progress are not kept: new ones start, on deals not seen before."""
        super().restore(stored)
        self._deal_anew()

    def _deal_anew(self) -> None:
        """From a derived seed, so that no evaluation on a small seed meets the training deals."""
        steps = self.steps + self.earlier_steps
        seed = np.random.SeedSequence([self.seed, steps]).generate_state(1, np.uint64)
        self.model.env.seed(int(seed[0]))
