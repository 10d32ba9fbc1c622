"""What every agent is made of: a rule that acts for many independent seats at once."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from typing import Any

import numpy as np

from themind import ACTIONS, OBSERVATION, PLAY, WAIT, Array, Clock, Settings
from themind_agents.plans import UNPLANNED, follow_plans


class Policy(ABC):
    """Row i of the observations, the memory and the result all belong to one seat."""

    name = "policy"
    decisions = False  # acts once per silence, with (action, count to wait)
    home: Mapping[str, Any] = {}  # settings that it is scored in by default
    clock: Clock | None = None  # evaluation gives its seat this clock instead of the table's
    raw: bool | None = None  # plays from observations and learned memory alone; None if unknown
    steps: int | None = None  # game steps that it trained on
    seed: int | None = None  # of its training
    met_test_partners = False  # in training, which voids its score beside them
    costly = False  # each call takes seconds or money, as a language model's does
    members: Sequence["Policy"] = ()  # the policies that it hands its rows to
    fixed_rows = False  # it must be shown the same rows at every step, even of finished games
    # A trusted policy treats each row by itself and keeps nothing outside its memory. So it may
    # see a whole table in one call, and play in other processes. Ours are, unless they say not.
    trusted = False

    def __init_subclass__(cls) -> None:
        cls.trusted = vars(cls).get("trusted", cls.__module__.startswith("themind_agents."))

    def memory(self, seats: int) -> Array:
        """Blank memory, one row per seat. `act` wipes a row when its seat meets a new game."""
        return np.zeros((seats, 0))

    @abstractmethod
    def act(self, observations: Array, memory: Array, rng: np.random.Generator) -> Array:
        """Map (seats, features) to (seats,) actions or (seats, 2) decisions, updating memory."""

    def replies(self, memory: Array) -> Array:
        """(seats, 2): a language model's replies in each seat's game, and the unreadable ones."""
        return np.zeros((len(memory), 2), np.int64)

    def resumable(self, task: object) -> AbstractContextManager[object]:
        """Within this, a costly policy keeps what it paid for, in case `task` is interrupted."""
        return nullcontext()

    def check(self, settings: Settings) -> None:  # noqa: B027 (most policies fit every game)
        """Raise ValueError if this policy cannot play with these settings."""


def with_members(policies: Iterable[Policy]) -> Iterator[Policy]:
    for policy in policies:
        yield policy
        yield from with_members(policy.members)


def is_trusted(*policies: Policy) -> bool:
    return all(policy.trusted for policy in with_members(policies))


def is_costly(*policies: Policy) -> bool:
    return any(policy.costly for policy in with_members(policies))


def has_fixed_rows(*policies: Policy) -> bool:
    """Never beside a costly policy, which must not play games that do not count."""
    return any(policy.fixed_rows for policy in with_members(policies)) and not is_costly(*policies)


@contextmanager
def resumable(policies: Iterable[Policy], task: object) -> Iterator[None]:
    with ExitStack() as stack:
        for policy in with_members(policies):
            stack.enter_context(policy.resumable(task))
        yield


def is_new_game(observations: Array) -> Array:
    views = OBSERVATION.named(observations)
    return (views["count"] == 0) & ~views["last_action"].any(axis=-1)


def legal_actions(observations: Array) -> Array:
    """(seats, 5) booleans: the action mask, sacrifice included, from observations alone."""
    views = OBSERVATION.named(observations)
    legal = np.empty((len(views), len(ACTIONS)), bool)
    legal[:, WAIT] = True
    legal[:, PLAY:] = views["may"] > views["committed"][:, None]
    return legal


class OnTicks(Policy):
    """Lets a decision policy play on ticks: it decides as a silence starts, then counts."""

    def __init__(self, inner: Policy) -> None:
        self.inner, self.name, self.clock = inner, inner.name, inner.clock
        self.members = (inner,)

    def memory(self, seats: int) -> Array:
        return joined({"plan": np.zeros((seats, 2), np.int64), "inner": self.inner.memory(seats)})

    def act(self, observations: Array, memory: Array, rng: np.random.Generator) -> Array:
        actions, plans = np.empty(len(observations), np.int64), memory["plan"]
        if follow_plans(observations, plans, actions):
            starting = (actions == UNPLANNED).nonzero()[0]
            plans[starting] = new = act_on(starting, self.inner, observations, memory["inner"], rng)
            actions[starting] = new[:, 0] * (new[:, 1] == 0)
        return actions

    def replies(self, memory: Array) -> Array:
        return self.inner.replies(memory["inner"])

    def check(self, settings: Settings) -> None:
        self.inner.check(settings)


def joined(parts: Mapping[str, Array]) -> Array:
    """One memory from several, each with a row per seat, as fields under their names."""
    fields = [(name, part.dtype, part.shape[1:]) for name, part in parts.items()]
    memory = np.zeros(len(next(iter(parts.values()))), np.dtype(fields, align=True))
    for name, part in parts.items():
        memory[name] = part
    return memory


def act_on(
    rows: Array, policy: Policy, observations: Array, memory: Array, rng: np.random.Generator
) -> Array:
    """Let a policy act for these rows alone, and update their memory."""
    kept = _in_one_piece(memory)
    own = kept[rows]
    answers = policy.act(observations[rows], own.view(memory.dtype), rng)
    kept[rows] = own
    return answers


def _in_one_piece(records: Array) -> Array:
    """NumPy gathers opaque bytes many times faster than records, which it copies field by field."""
    opaque = records.dtype.names and not records.dtype.hasobject
    return records.view(np.dtype((np.void, records.itemsize))) if opaque else records


def in_form(policy: Policy, decisions: bool) -> Policy:
    """The policy as it plays on ticks or on decisions."""
    if decisions and not policy.decisions:
        raise ValueError(f"{policy.name} acts on ticks, so it cannot play on decisions")
    return OnTicks(policy) if policy.decisions and not decisions else policy
