"""Any function from a prompt to text, as an agent."""

import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from platformdirs import user_state_path

from themind import PLAY, WAIT, Array
from themind_agents.adapters.language.journal import Journal, digest
from themind_agents.adapters.language.replies import read_reply
from themind_agents.adapters.language.view import TextView
from themind_agents.adapters.users import their_fault
from themind_agents.policy import Policy, is_new_game


class _Seat:
    def __init__(self, history: int, ticket: int) -> None:
        self.view = TextView(history)
        self.ticket = ticket  # so that equal prompts in two games get a reply each
        self.replies = self.unreadable = 0


class LanguageModel(Policy):
    """Asks `ask(prompt)` whenever a seat has a choice, from up to `concurrency` threads at once.

    A reply that cannot be read, or that names a forbidden action, is counted as unreadable, and
    the seat waits. `journal` names a file that keeps every prompt and reply for use again.
    """

    decisions = costly = True

    def __init__(
        self,
        ask: Callable[[str], str | None],
        name: str | None = None,
        *,
        concurrency: int = 8,
        history: int = 500,
        journal: str | Path | None = None,
    ) -> None:
        if not callable(ask):
            raise ValueError(f"a LanguageModel takes a function from prompt to text, not {ask!r}")
        for what, value in (("concurrency", concurrency), ("history", history)):
            if value < 1:
                raise ValueError(f"{what} must be at least 1, not {value}")
        self.ask, self.concurrency, self.history = ask, concurrency, history
        self.name = name or getattr(ask, "__name__", "language model")
        self.asked = self.name  # tells its replies from other models' in a shared journal
        self.identity: str | None = None  # tells it from any model of a later process, if known
        self._journal = Journal(Path(journal).expanduser()) if journal else None
        self._unfinished: dict[str, Journal] = {}

    def memory(self, seats: int) -> Array:
        return np.full(seats, None, object)

    def replies(self, memory: Array) -> Array:
        counts = [(seat.replies, seat.unreadable) if seat else (0, 0) for seat in memory]
        return np.array(counts, np.int64).reshape(-1, 2)

    def act(self, observations: Array, memory: Array, rng: np.random.Generator) -> Array:
        for row, new in enumerate(is_new_game(observations).tolist()):
            if new or memory[row] is None:
                memory[row] = _Seat(self.history, int(rng.integers(2**62)))
            memory[row].view.see(observations[row])
        # On an error or Ctrl-C, calls under way end and are kept, and no others begin.
        with ThreadPoolExecutor(self.concurrency) as threads:
            return np.array(list(threads.map(self._decide, memory)), np.int64)

    @contextmanager
    def resumable(self, task: object) -> Iterator[None]:
        """The replies go once the task is done: the model may have changed by the next time."""
        if self._journal is not None:
            yield
            return
        key = digest(self.identity, task)
        if key not in self._unfinished:
            path = user_state_path("themind") / f"replies-{key}.jsonl" if self.identity else None
            self._unfinished[key] = Journal(path)
        self._journal = journal = self._unfinished[key]
        try:
            if journal.replies:
                place = f", kept in {journal.path}" if journal.path else ""
                kept = f"{len(journal.replies):,} replies of an interrupted evaluation{place}"
                warnings.warn(f"{self.name} goes on from {kept}", stacklevel=2)
            yield
        finally:
            self._journal = None
        self._unfinished.pop(key).delete()

    def _decide(self, seat: _Seat) -> tuple[int, int]:
        now = seat.view.now
        if now.focusing or now.may == [WAIT]:  # nothing to choose, so nothing to pay for
            return PLAY if PLAY in now.may else WAIT, 0
        decision = read_reply(self._reply(seat), now.hand[0] if now.hand else None)
        seat.replies += 1
        if decision is not None:
            action, wait = decision
            if action in now.may:
                return action, min(wait, now.patience)
        seat.unreadable += 1
        return WAIT, 0

    def _reply(self, seat: _Seat) -> str:
        prompt, journal = seat.view.prompt(), self._journal
        key = digest(self.asked, seat.ticket, seat.replies, prompt)
        if journal and key in journal.replies:
            return journal.replies[key]
        reply = self._call(prompt)
        if not isinstance(reply, str | None):
            raise ValueError(f"{self.name} must return text, not a {type(reply).__name__}")
        if journal:
            journal.add(key, prompt, reply or "")
        return reply or ""

    def _call(self, prompt: str) -> str | None:
        with their_fault(self.name):
            return self.ask(prompt)
