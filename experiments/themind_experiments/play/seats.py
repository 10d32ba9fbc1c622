"""The two kinds of seat. In a silence each has a move, or a time up to which it has made none."""

import asyncio
import logging
import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from time import monotonic
from typing import Any

import numpy as np

from themind import ACTIONS, PLAY, Array
from themind.live import LiveGame, Move
from themind_agents import Policy
from themind_experiments.play.guest import Guest
from themind_experiments.play.limits import Limits
from themind_experiments.play.messages import Choice, Message, Pong, Press

NEVER = math.inf
# A page whose clock lags is asked again after a pause, which doubles each time.
FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS = 0.001, 0.25
log = logging.getLogger("themind")


class AgentFailed(Exception):
    pass


class PersonSeat:
    """Their page measures each wait from the moment that it drew the last event."""

    def __init__(
        self, seat: int, guest: Guest, game: LiveGame, limits: Limits, wake: Callable[[], None]
    ) -> None:
        self.seat, self.guest, self._game, self._wake = seat, guest, game, wake
        self._count_seconds = limits.count_seconds
        self.ready = self.left = self.looked_away = False
        self.silence: int | None = None
        self.move: Move | None = None
        self.quiet = 0.0  # counts for which the page has confirmed that nothing was pressed
        self._held_back: Press | None = None
        self._began = self._origin = self._asked_at = 0.0
        self._pause = FIRST_PAUSE_SECONDS
        guest.listener = self._hear

    @property
    def alone(self) -> bool:
        """Nobody else holds a card, so no card of theirs can be wrong."""
        hands = self._game.events[-1].table.hands
        return sum(map(len, hands)) == len(hands[self.seat])

    def begin(self, silence: int, began: float) -> None:
        self.silence, self.move, self.quiet = silence, None, 0.0
        self._began = self._origin = began
        self._pause = FIRST_PAUSE_SECONDS
        if self._game.events[-1].table.focusing:  # their hand is on the table already
            self.move = Move(0.0, self.seat, PLAY) if self._game.may(self.seat) else None
            self.quiet = NEVER
        elif self._held_back:
            self._pressed(self._held_back)

    def ask_about(self, wait: float) -> float:
        """Have the page confirm that it passed `wait` without a press. Return when to try again."""
        connection = self.guest.connection
        reached = self._origin + wait * self._count_seconds + FIRST_PAUSE_SECONDS
        if connection is None or (connection.pings and connection.pings[-1] >= reached):
            return NEVER
        due = max(reached, self._asked_at + self._pause)
        if monotonic() < due:
            return due
        self._asked_at, self._pause = monotonic(), min(2 * self._pause, LONGEST_PAUSE_SECONDS)
        connection.ping()
        return NEVER

    def _hear(self, message: Message | None) -> None:
        if message is None and not self.guest.present:
            self.ready, self.looked_away = False, True
        elif isinstance(message, Choice):
            self.ready |= message.choice == "ready" and self.guest.present
            self.left |= message.choice == "leave"
        elif isinstance(message, Press):
            self._pressed(message)
        elif isinstance(message, Pong):
            self._confirmed(message)
        self._wake()

    def _confirmed(self, pong: Pong) -> None:
        if self.guest.connection and self.silence and pong.silence == self.silence:
            self.quiet = self._plausible(pong.waited)
            # A ping that is sent at origin + t finds the page's clock at t.
            self._origin = self.guest.connection.answered_ping - pong.waited

    def _pressed(self, press: Press) -> None:
        action, hand = ACTIONS.index(press.action), self._game.events[-1].table.hands[self.seat]
        if self.move:
            return
        self._held_back = press
        if self.silence is None or action not in self._game.may(self.seat):
            return
        if press.silence == self.silence:
            self.move = Move(self._plausible(press.waited), self.seat, action)
        elif press.silence == self.silence - 1 and action == PLAY and press.card == hand[0]:
            # It was made before the last event showed, so it stands only if it cannot be wrong.
            self.move = Move(0.0, self.seat, PLAY) if self.alone else None

    def _plausible(self, waited: float) -> float:
        """In counts: no less than the page said before, and no more than has passed."""
        return max(self.quiet, min(waited, monotonic() - self._began) / self._count_seconds)


class AgentSeat:
    """It thinks on a thread of its own, so a slow agent holds up no other table."""

    def __init__(
        self,
        seat: int,
        policy: Policy,
        game: LiveGame,
        limits: Limits,
        wake: Callable[[], None],
        seed: int,
    ) -> None:
        self.seat, self.policy, self._game, self._wake = seat, policy, game, wake
        self._limits = limits
        self._rng = np.random.default_rng([seed, seat])
        self._thread = ThreadPoolExecutor(1, f"agent {policy.name}")
        self._memory: Array | None = None
        self.new_silence()

    def new_silence(self) -> None:
        """A silence that starts again after a pause is not new: the agent's choice stands."""
        self.move: Move | None = None
        self.quiet = 0.0  # also when its next observation is due
        self._count = 0
        self._pending: asyncio.Future[Any] | None = None
        self._deadline = NEVER

    def think(self, began: float) -> float:
        """Take its answer and show it what is due. Return when to come back at the latest."""
        if self._pending and self._pending.done():
            answered, self._pending = self._pending, None
            self._take(answered.result)
        if self._pending is None:
            due = began + self.quiet * self._limits.count_seconds
            if monotonic() < due:
                return due
            loop = asyncio.get_running_loop()
            self._pending = loop.run_in_executor(self._thread, self._answer, self._observation())
            self._pending.add_done_callback(lambda _: self._wake())
            self._deadline = monotonic() + self._limits.thinking_seconds
        if monotonic() >= self._deadline:
            limit = self._limits.thinking_seconds
            raise AgentFailed(f"{self.policy.name} gave no answer in {limit:g} seconds")
        return self._deadline

    def sit_through(self, wait: float) -> None:
        """Show it at once a silence that lasts this long, such as one from before a restart."""
        while self.quiet <= wait and self.quiet < NEVER:
            self._take(lambda: self._answer(self._observation()))

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)
        if self._memory is not None:
            [[replies, unreadable]] = self.policy.replies(self._memory)
            if unreadable:
                name = self.policy.name
                log.warning("Of %s's %d replies, %d were unreadable.", name, replies, unreadable)

    def _observation(self) -> Array:
        return self._game.observation(self.seat, self._count, committed=self.move is not None)

    def _answer(self, observation: Array) -> Any:
        try:
            if self._memory is None:
                self._memory = self.policy.memory(1)
            return self.policy.act(observation[None], self._memory, self._rng)[0]
        except SystemExit as error:  # which would stop the whole server
            raise RuntimeError("it tried to exit") from error

    def _take(self, answer: Callable[[], Any]) -> None:
        game = self._game
        try:
            if self.policy.decisions:
                self.move = game.decided(self.seat, answer())
            else:
                move = game.ticked(self.seat, answer(), self._count)
                self.move = self.move or move
        except Exception as error:
            raise AgentFailed(f"{self.policy.name} failed: {error!r}") from error
        self._count += 1
        finished = self.policy.decisions or self._count > game.settings.patience
        self.quiet = NEVER if finished else game.time_of(self.seat, self._count)
