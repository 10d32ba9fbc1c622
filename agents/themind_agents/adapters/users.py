"""Policies from elsewhere: functions, classes, and objects with an `act` method."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

import themind
from themind import Array
from themind_agents.adapters.copies import Original
from themind_agents.agent import Agent
from themind_agents.policy import Policy, is_new_game


@contextmanager
def their_fault(name: str) -> Iterator[None]:
    """A fault in a user's policy keeps its traceback, unlike our one-line input errors."""
    try:
        yield
    except Exception as error:
        raise RuntimeError(f"{name} failed: {error!r}") from error


def _decides(act: Callable[[Array], Any], name: str) -> bool:
    """Try it on one observation: an action means ticks, a pair means decisions."""
    observation = themind.BatchEnv(1).reset(seed=0)[0][0, 0].copy()
    with their_fault(name):
        answer = act(observation)
    if np.shape(answer) not in ((), (2,)) or np.asarray(answer).dtype.kind not in "iub":
        raise ValueError(
            f"{name} must return a whole-number action or (action, count to wait), not {answer!r}"
        )
    return np.shape(answer) == (2,)


def _answers(answers: Any) -> Array:
    array = np.asarray(answers)
    return array.astype(np.int64) if array.dtype == bool else array


def from_user(agent: Any, name: str) -> Policy:
    """Each seat plays with an agent of its own, unless there is no state to keep apart."""
    if isinstance(agent, type):
        return OnePerSeat(lambda seed: agent(), name)
    original = Original(agent, name)
    return Function(agent, name) if original.stateless else OnePerSeat(original.copy, name)


class Function(Policy):
    """A function of one observation, which keeps no state."""

    trusted = False

    def __init__(self, function: Any, name: str) -> None:
        self.function, self.name = _acting(function), name
        self.decisions = _decides(self.function, name)

    def act(self, observations: Array, memory: Array, rng: np.random.Generator) -> Array:
        # Copies, since a row's `base` would show the other rows.
        with their_fault(self.name):
            return _answers([self.function(row.copy()) for row in observations])


class Batched(Policy):
    """A function from (seats, features) to (seats,) actions or (seats, 2) decisions.

    It is far faster than a call per seat. One call never holds two seats of one table.
    """

    trusted = False

    def __init__(self, function: Callable[[Array], Any], name: str = "batched") -> None:
        self.function, self.name, self._original = function, name, Original(function, name)
        self.fixed_rows = not self._original.stateless  # its state may have a row for each game
        trial = self._original.copy(0)
        self.decisions = _decides(lambda row: np.asarray(trial(row[None]))[0], name)

    def memory(self, seats: int) -> Array:
        return super().memory(seats) if self._original.stateless else np.full(seats, None, object)

    def act(self, observations: Array, memory: Array, rng: np.random.Generator) -> Array:
        function = self.function
        if memory.size:  # every row holds the same copy, so it lasts while any row is kept
            if memory[0] is None:
                memory.fill(self._original.copy(int(rng.integers(2**31))))
            function = memory[0]
        with their_fault(self.name):
            answers = _answers(function(observations))
        if answers.shape[:1] != (len(observations),):
            raise ValueError(
                f"{self.name} gave shape {answers.shape} for {len(observations)} seats"
            )
        return answers


class OnePerSeat(Policy):
    """Each row plays with its own agent: a new one for each game, unless it can be reset."""

    trusted = False

    def __init__(self, make: Callable[[int], Any], name: str) -> None:
        self._make, self.name = make, name
        with their_fault(name):
            trial = self._ready(None, 0)
        if not callable(_acting(trial)):
            raise ValueError(
                f"{name} is no agent: give a function of the observation, or an `act` method"
            )
        self.decisions = _decides(_acting(trial), name)
        if isinstance(trial, Agent):
            self.home, self.clock = trial.policy.home, trial.policy.clock

    def memory(self, seats: int) -> Array:
        return np.full(seats, None, object)

    def act(self, observations: Array, memory: Array, rng: np.random.Generator) -> Array:
        with their_fault(self.name):
            for row, new in enumerate(is_new_game(observations).tolist()):
                if new or memory[row] is None:
                    memory[row] = self._ready(memory[row], int(rng.integers(2**31)))
            pairs = zip(memory, observations, strict=True)
            return _answers([_acting(agent)(row.copy()) for agent, row in pairs])

    def _ready(self, agent: Any, seed: int) -> Any:
        if agent is None or not _reset_of(agent):
            agent = self._make(seed)
        if reset := _reset_of(agent):
            options = {"seed": seed} if _takes_seed(reset) else {}
            reset(**options)
        return agent


def _acting(agent: Any) -> Any:
    """The method to call. A subclass of `Agent` is asked in the form that it has changed."""
    if isinstance(agent, Agent) and type(agent).act is Agent.act:
        changed = type(agent).decide is not Agent.decide
        return agent.decide if changed or agent.policy.decisions else agent.act
    return getattr(agent, "act", agent)


def _reset_of(agent: Any) -> Any:
    reset = getattr(agent.__self__ if inspect.ismethod(agent) else agent, "reset", None)
    return reset if callable(reset) else None


def _takes_seed(reset: Callable[..., Any]) -> bool:
    parameters = inspect.signature(reset).parameters.values()
    return any(one.name == "seed" or one.kind is one.VAR_KEYWORD for one in parameters)
