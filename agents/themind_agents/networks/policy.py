"""A network as an agent."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from themind import ACTIONS, OBSERVATION, PLAY, Array
from themind_agents.networks.network import Network, Output
from themind_agents.policy import Policy, is_new_game, joined, legal_actions

FORBIDDEN = -1e4  # added to the logit of an illegal action


class Step(NamedTuple):
    """What a network was given and what it answered. Each field has one row per seat."""

    features: Tensor
    new_game: Tensor
    forbidden: Tensor
    logits: Tensor
    waits: Tensor


class NetworkPolicy(Policy):
    """It takes its likeliest action and its mean wait. Only training samples them."""

    decisions = True

    def __init__(self, network: Network, name: str = "learned") -> None:
        self.network, self.name, self.raw = network, name, network.raw
        self.trusted = type(network).__module__.startswith("themind_agents.")

    def memory(self, seats: int) -> Array:
        state = np.zeros((seats, self.network.state_size), np.float32)
        return joined({"notes": self.network.notes(seats), "state": state})

    def act(self, observations: Array, memory: Array, rng: np.random.Generator) -> Array:
        if (decisions := self.network.decide(observations, memory["notes"])) is not None:
            return decisions
        step = self.step(observations, memory)
        actions = step.logits.cpu().numpy().argmax(axis=1)
        # Agents that trained with automatic focus have not learned to get ready.
        views = OBSERVATION.named(observations)
        actions[views["focusing"] * views["may"][:, 0] > 0] = PLAY
        waits = pick(step.waits, torch.from_numpy(actions).to(step.waits.device))
        return self.as_decisions(observations, step.features, actions, waits)

    @torch.no_grad()
    def step(self, observations: Array, memory: Array) -> Step:
        """Update the memory and run the network."""
        device = next(self.network.parameters()).device
        features = self.network.features(observations, memory["notes"]).to(device)
        forbidden = ~legal_actions(observations) * np.float32(FORBIDDEN)
        new_game, state, penalty = (
            torch.from_numpy(array).to(device)
            for array in (is_new_game(observations), memory["state"].copy(), forbidden)
        )
        output: Output = self.network.act(features[None], new_game[None], state, memory["notes"])
        if not self.trusted:
            _check(output, self.network, len(observations))
        memory["state"] = output.state.float().cpu().numpy()
        return Step(features, new_game, penalty, output.logits[0] + penalty, output.waits[0])

    def as_decisions(
        self, observations: Array, features: Tensor, actions: Array, waits: Tensor
    ) -> Array:
        counts = self.network.counts(features, waits).nan_to_num().cpu().numpy()
        patience = np.expm1(2 * observations[:, OBSERVATION.start["patience"]])
        return np.stack([actions, np.minimum(counts, patience).round().astype(np.int64)], axis=1)


def _check(output: Output, network: Network, seats: int) -> None:
    name = type(network).__name__
    if not isinstance(output, Output):
        raise ValueError(f"{name} must return a networks.Output, not a {type(output).__name__}")
    per_action = (1, seats, len(ACTIONS))
    wanted = {"logits": per_action, "waits": per_action, "state": (seats, network.state_size)}
    for field, shape in wanted.items():
        if (found := tuple(getattr(output, field).shape)) != shape:
            raise ValueError(f"{name}'s {field} must have shape {shape} here, not {found}")


def pick(values: Tensor, actions: Tensor) -> Tensor:
    return values.gather(-1, actions[..., None])[..., 0]
