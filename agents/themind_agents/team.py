"""Policies seated at a batch of tables."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from themind import Array, Settings
from themind_agents.policy import OnTicks, Policy, in_form, is_trusted


class Team:
    """One policy per seat. Each seat gets its own observation and memory, and nothing else.

    Teams with the same `seed` and another `stream` draw independent random numbers.
    """

    def __init__(
        self,
        policies: Sequence[Policy],
        games: int,
        decisions: bool,
        seed: int | None,
        stream: int = 0,
    ) -> None:
        # Only a trusted policy plays a whole table in one call: any other might mix its rows.
        one_call = all(policy is policies[0] for policy in policies) and is_trusted(policies[0])
        self._width = width = len(policies) if one_call else 1
        self._seats = [slice(seat, seat + width) for seat in range(0, len(policies), width)]
        self._policies = [in_form(policy, decisions) for policy in policies[::width]]
        self.memories = [policy.memory(games * width) for policy in self._policies]
        self.rng = np.random.default_rng(None if seed is None else [seed, 1, stream])
        self._shape = (-1, width, 2) if decisions else (-1, width)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Ray and joblib unpickle arrays onto read-only buffers."""
        vars(self).update(state, memories=[memory.copy() for memory in state["memories"]])

    def act(self, observations: Array) -> Array:
        """Map (games, seats, features) to what `BatchEnv.step` takes for those seats."""
        parts = []
        for policy, seats, memory in zip(self._policies, self._seats, self.memories, strict=True):
            seen = observations[:, seats].reshape(len(memory), -1)
            if not isinstance(policy, OnTicks):  # which copies only the rows that it needs
                seen = np.ascontiguousarray(seen) if policy.trusted else seen.copy()
            answers = policy.act(seen, memory, self.rng)
            if not policy.trusted:
                _check_shape(policy, answers, len(memory))
            parts.append(answers.reshape(self._shape))
        return parts[0] if len(parts) == 1 else np.concatenate(parts, axis=1)

    def keep(self, games: Array) -> None:
        """Forget all but these games, as `BatchEnv.keep` does."""
        self.memories = [memory[self._rows(games)] for memory in self.memories]

    def replies(self, games: Array) -> Array:
        """For each of these games, `Policy.replies` summed over its seats."""
        rows, pairs = self._rows(games), zip(self._policies, self.memories, strict=True)
        by_row = np.sum([policy.replies(memory[rows]) for policy, memory in pairs], axis=0)
        return by_row.reshape(len(games), self._width, 2).sum(axis=1)

    def _rows(self, games: Array) -> Array:
        return (games[:, None] * self._width + np.arange(self._width)).ravel()


def _check_shape(policy: Policy, answers: Array, seats: int) -> None:
    if np.size(answers) != seats * (1 + policy.decisions):
        raise ValueError(
            f"{policy.name} gave shape {np.shape(answers)} for {seats} seats; a Policy gives one "
            "action for each or, if it sets `decisions = True`, an action and a count to wait"
        )


def seated(policies: Sequence[Policy], settings: Settings, first_seat: int = 0) -> Settings:
    """Check that the policies fit the game, and give a seat its policy's own clock, if any."""
    if first_seat + len(policies) != settings.players:
        seats = first_seat + len(policies)
        raise ValueError(f"these agents fill a table of {seats}, but players is {settings.players}")
    clocks = settings.clocks
    for seat, policy in enumerate(policies, first_seat):
        policy.check(settings)
        clocks[seat] = policy.clock or clocks[seat]
    return settings if clocks == settings.clocks else settings.but(clock=clocks)
