"""Playing with exploration, and keeping what PPO learns from."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from themind import ACTIONS, Array
from themind_agents.networks.policy import NetworkPolicy, Step, pick
from themind_agents.trainers.games import Games
from themind_agents.trainers.objective import log_prob

ADAPT_EVERY = 8  # steps


class Choices(NamedTuple):
    """Each field starts with (time, the learner's seats)."""

    features: Tensor
    new_game: Tensor
    forbidden: Tensor
    actions: Tensor
    waits: Tensor
    log_probs: Tensor


class Tables(NamedTuple):
    """Each field starts with (time, games)."""

    states: Tensor
    decisions: Tensor  # of all four seats
    rewards: Tensor
    terminated: Tensor
    truncated: Tensor


class Ending(NamedTuple):
    """Where games stood when they were truncated, or when the rollout ended."""

    step: int
    games: Array  # a mask
    features: Tensor  # of those games' rows
    states: Tensor


class Rollout(NamedTuple):
    first_state: Tensor
    choices: Choices
    tables: Tables
    endings: list[Ending]


class _Draw(NamedTuple):
    """What the learner's seats saw and chose, and the distribution that they chose from."""

    features: Tensor
    new_game: Tensor
    forbidden: Tensor
    actions: Tensor
    waits: Tensor
    log_odds: Tensor
    means: Tensor


@torch.no_grad()
def collect(
    games: Games,
    agent: NetworkPolicy,
    memory: Array,
    horizon: int,
    spread: float,
    rng: np.random.Generator,
) -> Rollout:
    device = next(agent.network.parameters()).device

    def tensor(array: Array) -> Tensor:
        return torch.from_numpy(array).to(device)

    def ending(step: int, ended: Array, observations: Array, states: Array) -> Ending:
        notes = memory["notes"][ended[games.game_of]]  # a copy, since this is only a look ahead
        features = agent.network.features(observations, notes).to(device)
        return Ending(step, ended, features, tensor(states))

    first_state, draws, tables, endings = tensor(memory["state"].copy()), [], [], []
    uniform = tensor(rng.random((horizon, len(memory), 1), np.float32))
    noise = tensor(rng.standard_normal((horizon, len(memory)), np.float32) * np.float32(spread))
    for at in range(horizon):
        observations, states = games.observations, games.states()
        if at % ADAPT_EVERY == 0:
            agent.network.adapt(observations)
        draw = _draw(agent.step(observations, memory), uniform[at], noise[at])
        actions = draw.actions.cpu().numpy()
        decisions = agent.as_decisions(observations, draw.features, actions, draw.waits)
        with torch.autocast(device.type, enabled=False):  # partners play as they always do
            rewards, terminated, truncated, final_observations, final_states = games.step(decisions)
        draws.append(draw)
        tables.append((states, games.decisions, rewards, terminated, truncated))
        if len(final_states):
            endings.append(ending(at, truncated, final_observations, final_states))
    everything = np.ones(len(games.players), bool)
    endings.insert(0, ending(horizon - 1, everything, games.observations, games.states()))

    by_table = Tables(*(tensor(np.stack(field)) for field in zip(*tables, strict=True)))
    return Rollout(first_state, _choices(draws, spread), by_table, endings)


def _draw(step: Step, uniform: Tensor, noise: Tensor) -> _Draw:
    log_odds = log_softmax(step.logits)
    odds = log_odds.exp().cumsum(dim=-1)
    actions = (odds <= uniform * odds[:, -1:]).sum(dim=-1).clamp_(max=len(ACTIONS) - 1)
    means = pick(step.waits, actions)
    return _Draw(
        step.features, step.new_game, step.forbidden, actions, means + noise, log_odds, means
    )


def _choices(draws: list[_Draw], spread: float) -> Choices:
    drawn = _Draw(*map(torch.stack, zip(*draws, strict=True)))
    log_probs = log_prob(drawn.log_odds, drawn.means, drawn.actions, drawn.waits, spread)
    return Choices(
        drawn.features, drawn.new_game, drawn.forbidden, drawn.actions, drawn.waits, log_probs
    )


def log_softmax(logits: Tensor) -> Tensor:
    """Along the first axis in memory, since torch is many times slower along a short last one."""
    return logits.movedim(-1, 0).contiguous().log_softmax(dim=0).movedim(0, -1)
