"""What a run asks of a trainer, and the saving and restoring that all trainers share."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, ClassVar

import numpy as np
import torch
from torch import nn

from themind import Array, Settings
from themind._plumbing.by_name import by_name, fill_by_name
from themind_agents.partners import HELD_OUT
from themind_agents.policy import Policy, with_members
from themind_agents.seeding import seeded
from themind_agents.trainers.games import Games
from themind_agents.trainers.settings import GamesSettings, TrainerSettings
from themind_agents.weights import Stored, nest, unnest

Rules = Settings  # inside a trainer, `Settings` is its own
# Where the games in progress cannot be stored, they start anew after so many steps.
STEPS_BETWEEN_DEALS = 1024


class Diverged(ArithmeticError):
    """The networks hold NaN or infinity."""


class Trainer(ABC):
    """Subclasses write `build`, `learn` and `policy`.

    A run resumes exactly if all that changes is in `networks`, `optimizers`, `games`, `rng` and
    `arrays`. Torch's own random numbers are seeded from `rng`.
    """

    Settings: ClassVar[type[TrainerSettings]] = GamesSettings

    actor: nn.Module  # all that `policy` needs
    networks: nn.Module  # the actor and everything else that learns
    optimizers: Sequence[torch.optim.Optimizer]

    def __init__(
        self, game: Rules, settings: Any, seed: int, partners: Sequence[Policy] = ()
    ) -> None:
        self.game, self.settings, self.seed, self.partners = game, settings, seed, partners
        self.steps = self.earlier_steps = 0  # of games, summed over the batch
        self.met_test_partners = any(
            agent.name.removesuffix(".safetensors") in HELD_OUT for agent in with_members(partners)
        )
        if settings.device == "cuda" and not torch.cuda.is_available():
            raise ValueError("device is cuda, but torch finds no GPU; use cpu")
        self.device = torch.device(settings.device)
        self.rng = np.random.default_rng([seed, 3])
        self.arrays: dict[str, Array] = {}  # such as memories or a replay buffer
        if isinstance(settings, GamesSettings):
            self.games = Games(game, settings, seed, partners)
        with seeded(seed, self.device):
            self.build()

    @abstractmethod
    def build(self) -> None:
        """Set `actor`, `networks` and `optimizers`."""

    @abstractmethod
    def learn(self, progress: float) -> dict[str, float]:
        """Play `horizon` steps of every game, learn, and return metrics. `progress` is 0 to 1."""

    @abstractmethod
    def policy(self) -> Policy:
        """The agent as it stands."""

    @classmethod
    def blank(cls, game: Rules, settings: Any) -> tuple[Policy, nn.Module]:
        """An untrained agent, and the module that takes stored weights."""
        small = {
            "games": 1,
            "horizon": 2,
            "minibatches": 1,
            "mix": (),
            "silent_share": 0,
            "partners": (),
        }
        changes = {key: value for key, value in small.items() if hasattr(settings, key)}
        trainer = cls(game, settings.model_copy(update=changes | {"device": "cpu"}), seed=0)
        return trainer.policy(), trainer.actor

    def update(self, progress: float) -> dict[str, float]:
        if self._redeals and self.at_rest:
            self.games.deal()
        with seeded(int(self.rng.integers(2**62)), self.device):
            metrics = self.learn(progress)
        if not all(weights.isfinite().all() for weights in self.networks.parameters()):
            raise Diverged
        self.steps += self.settings.games * self.settings.horizon
        return metrics

    @property
    def at_rest(self) -> bool:
        """Whether a checkpoint now would resume exactly."""
        updates = self.steps // (self.settings.games * self.settings.horizon)
        return not (self._redeals and updates % -(-STEPS_BETWEEN_DEALS // self.settings.horizon))

    @property
    def _redeals(self) -> bool:
        return hasattr(self, "games") and not self.games.storable

    @contextmanager
    def playing(self) -> Iterator[Policy]:
        """The agent as it would be once stored: with dropout off, for instance."""
        self.actor.eval()
        try:
            with seeded(self.seed, self.device):
                yield self.policy()
        finally:
            self.actor.train()

    def weights(self) -> dict[str, Array]:
        return arrays_of(self.actor.state_dict())

    def start_from(self, stored: Stored) -> None:
        load_arrays(self.actor, stored.arrays)
        self.earlier_steps = stored.facts["steps"] + stored.facts.get("earlier_steps", 0)
        self.met_test_partners |= bool(stored.facts.get("met_test_partners"))

    def checkpoint(self) -> Stored:
        arrays = nest("networks", arrays_of(self.networks.state_dict()))
        for at, optimizer in enumerate(self.optimizers):
            for index, moments in optimizer.state_dict()["state"].items():
                arrays |= nest(f"optimizers/{at}/{index}", arrays_of(moments))
        for name, array in self.arrays.items():
            arrays |= nest("arrays", by_name(array, name))
        facts: dict[str, Any] = {"steps": self.steps, "rng": self.rng.bit_generator.state}
        if hasattr(self, "games"):
            arrays |= nest("games", self.games.snapshot() if self.games.storable else {})
            facts["games_rng"] = self.games.rng.bit_generator.state
        return Stored(arrays, facts)

    def restore(self, stored: Stored) -> None:
        arrays, facts = stored
        self.steps, self.rng.bit_generator.state = facts["steps"], facts["rng"]
        load_arrays(self.networks, unnest("networks", arrays))
        for at, optimizer in enumerate(self.optimizers):
            state = optimizer.state_dict()
            for key, array in unnest(f"optimizers/{at}", arrays).items():
                index, name = key.split("/")
                state["state"].setdefault(int(index), {})[name] = torch.tensor(array)
            optimizer.load_state_dict(state)
        for name, array in self.arrays.items():
            fill_by_name(array, name, unnest("arrays", arrays))
        if hasattr(self, "games"):
            self.games.rng.bit_generator.state = facts["games_rng"]
            if snapshot := unnest("games", arrays):
                self.games.restore(snapshot)
            elif self.games.storable:  # a migrated checkpoint
                self.games.deal()


def arrays_of(tensors: Mapping[str, Any]) -> dict[str, Array]:
    return {key: tensor.detach().cpu().numpy().copy() for key, tensor in tensors.items()}


def load_arrays(module: nn.Module, arrays: Mapping[str, Array]) -> None:
    if not all(np.isfinite(array).all() for array in arrays.values()):
        raise ValueError("the weights hold NaN or infinity")
    try:
        module.load_state_dict({key: torch.tensor(array) for key, array in arrays.items()})
    except RuntimeError as error:
        detail = str(error).splitlines()[1].strip()
        raise ValueError(f"the weights do not fit the network: {detail}") from None
