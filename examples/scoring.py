"""What the examples share: the game, a small network, and the scoring."""

from collections.abc import Callable
from typing import Any

import torch
from torch import nn

from themind import OBSERVATION
from themind_agents import Batched, legal_actions
from themind_experiments.evaluation import evaluate

GAME: dict[str, Any] = {"mode": "normal", "max_signals": 3}


def mlp(outputs: int, inputs: int = OBSERVATION.size) -> nn.Module:
    return nn.Sequential(
        nn.Linear(inputs, 64), nn.Tanh(), nn.Linear(64, 64), nn.Tanh(), nn.Linear(64, outputs)
    )


def sampling(logits: Callable[[torch.Tensor], torch.Tensor]) -> Batched:
    """An agent from a network. A tick policy is a hazard rate: sample it, and keep the mask."""

    @torch.no_grad()
    def act(observations: Any) -> Any:
        scores = logits(torch.tensor(observations))
        legal = torch.tensor(legal_actions(observations))[:, : scores.shape[1]]
        return torch.distributions.Categorical(logits=scores.where(legal, -1e9)).sample().numpy()

    return Batched(act, "trained")


def compare_with_random(agent: Any, partner: Any = None) -> None:
    for name, player in (("trained", agent), ("random", "random")):
        team = player if partner is None else [player, partner]
        print(f"{name}: {evaluate(team, practice_games=0, **GAME).levels.number()} levels of 12")
