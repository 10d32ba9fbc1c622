"""One game in real time: hands on the table, a race to move first, and so on to the end."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from time import monotonic
from typing import Any, Literal

from themind import Replay
from themind.live import LiveGame, Move
from themind.live_replay import append_events, reopen, sync
from themind_experiments.fitting.waits import GUEST
from themind_experiments.play.guest import Guest
from themind_experiments.play.limits import Limits
from themind_experiments.play.lineup import Deal, Lineup
from themind_experiments.play.seats import NEVER, AgentFailed, AgentSeat, PersonSeat
from themind_experiments.play.views import seat_view

Ending = Literal["finished", "left", "agent failed", "not saved"]

SETTLING_COUNTS = 3  # from the last hand on the table to the start
REACTION_COUNTS = 0.5  # a press this soon after an event was made without having seen it
MAX_HOLD_SECONDS = 0.5
log = logging.getLogger("themind")


class _Left(Exception):
    pass


class Table:
    """With a `path`, each event is in that replay before it shows, and a game there is resumed."""

    def __init__(
        self,
        lineup: Lineup,
        guests: Sequence[Guest],
        limits: Limits,
        deal: Deal,
        path: Path | None,
        shown: Mapping[str, Any] = {},
    ) -> None:
        self.game = game = LiveGame(lineup.settings, deal.seed, deal.options)
        self.limits, self._path, self._changed = limits, path, asyncio.Event()
        wake = self._changed.set
        self.people = [
            PersonSeat(seat, guest, game, limits, wake) for seat, guest in enumerate(guests)
        ]
        self.agents = [
            AgentSeat(seat, policy, game, limits, wake, deal.seed)
            for seat, policy in enumerate(lineup.agents, len(guests))
        ]
        agent_names = [agent.name for agent in lineup.agents]
        self._stored_names = [GUEST + guest.name for guest in guests] + agent_names
        names = [guest.name for guest in guests] + agent_names
        self._shown = {"screen": "table", "names": names, "people": len(guests), **shown}
        self._silences = 0
        self._syncing: asyncio.Future[None] | None = None

    @property
    def replay(self) -> Replay:
        game = self.game
        return Replay(settings=game.settings, events=game.events, agents=self._stored_names)

    def view(self, seat: int, phase: str, **more: Any) -> dict[str, Any]:
        return {**self._shown, **seat_view(self.game, seat), "phase": phase, **more}

    async def play(self, on_pause: Callable[[], Awaitable[None]] | None = None) -> Ending:
        try:
            paused = await asyncio.to_thread(self._open)
            while not self.game.over:
                if paused and on_pause:
                    await on_pause()
                if paused or self.game.needs_focus:
                    await self._focus(paused)
                move = await self._race()
                paused = move is None
                if move:
                    self._carry_out(move)
            return "finished"
        except _Left:
            return "left"
        except AgentFailed as error:
            log.error("A table has ended, because %s", error, exc_info=error.__cause__)
            return "agent failed"
        except (OSError, ValueError) as error:
            log.error("A table has ended, because its game cannot be saved: %s", error)
            return "not saved"
        finally:
            for agent in self.agents:
                agent.close()

    def _open(self) -> bool:
        """Start the replay, or catch up with it. Return whether the game was under way."""
        if self._path is None:
            return False
        if not self._path.exists():
            self.replay.save(self._path)
            return False
        recorded = reopen(self._path).events
        for event in recorded:
            if event.seat is not None:  # a deal follows by itself
                move = self.game.move_behind(event, measured=event.seat < len(self.people))
                for agent in self.agents:
                    agent.sit_through(move.wait)
                    agent.new_silence()
                self.game.act(move)
        if [e.table for e in recorded] != [e.table for e in self.game.events[: len(recorded)]]:
            raise ValueError(f"{self._path} holds another game")
        if lost := self.game.events[len(recorded) :]:  # a deal on a torn line
            append_events(self._path, lost)
        return len(recorded) > 1

    def _carry_out(self, move: Move) -> None:
        events = self.game.act(move)
        for agent in self.agents:
            agent.new_silence()
        if self._path:
            try:
                append_events(self._path, events)
            except OSError:
                del self.game.events[-len(events) :]  # so that it is not shown either
                raise
            if self._syncing is None or self._syncing.done() or self.game.over:
                self._syncing = asyncio.get_running_loop().run_in_executor(None, sync, self._path)

    async def _focus(self, paused: bool) -> None:
        """Wait until everyone is here with a hand on the table, and has kept it there a moment."""
        for person in self.people:
            person.ready = False
        limits = self.limits
        shown = None
        state, since = None, monotonic()  # each change of state starts the deadline afresh
        while True:
            ready = [person.ready for person in self.people]
            present = [person.guest.present for person in self.people]
            # Whoever is here waits for a partner who is not, or who leaves their hand up.
            waiting = any(ready) or (any(present) and not all(present))
            if state != (all(ready), waiting):
                state, since = (all(ready), waiting), monotonic()
            if all(ready):
                deadline = since + SETTLING_COUNTS * limits.count_seconds
            else:
                deadline = since + (limits.absence_seconds if waiting else limits.keep_seconds)
            if shown != (ready, present):
                shown = (ready, present)
                self._show("focus", ready=ready, present=present, paused=paused)
            if monotonic() >= deadline:
                if not all(ready):
                    raise _Left
                for person in self.people:
                    person.looked_away = False
                return
            await self._change(deadline)

    async def _race(self) -> Move | None:
        """The first move, once no other seat can still come before it. None pauses the table."""
        self._silences += 1
        began, limits = monotonic(), self.limits
        for person in self.people:
            person.begin(self._silences, began)
        if not any(person.looked_away for person in self.people):
            self._show("play", silence=self._silences)
        seats: list[PersonSeat | AgentSeat] = [*self.people, *self.agents]
        try:
            while not any(person.looked_away for person in self.people):
                idle_at = began + limits.idle_seconds
                wake_at = min([idle_at, *(agent.think(began) for agent in self.agents)])
                if first := min((seat.move for seat in seats if seat.move), default=None):
                    unsure = [seat for seat in seats if not seat.move and seat.quiet <= first.wait]
                    due = began + first.wait * limits.count_seconds
                    if not unsure and monotonic() >= due:
                        return first
                    asks = [one.ask_about(first.wait) for one in self.people if one in unsure]
                    wake_at = min(wake_at, NEVER if unsure else due, *asks)
                if monotonic() >= idle_at:
                    break
                await self._change(wake_at)
            return None
        finally:
            for person in self.people:
                person.silence = person.move = None

    def _show(self, phase: str, **more: Any) -> None:
        """Quick lines are held back, so that an event is drawn on every screen at once."""
        connections = [person.guest.connection for person in self.people]
        delays = [connection.delay if connection else 0.0 for connection in connections]
        for person, delay in zip(self.people, delays, strict=True):
            reaction = 0.0 if person.alone else REACTION_COUNTS * self.limits.count_seconds
            absence = self.limits.absence_seconds
            view = self.view(person.seat, phase, reaction=reaction, absence=absence, **more)
            person.guest.show(view, hold=min(max(delays) - delay, MAX_HOLD_SECONDS))

    async def _change(self, deadline: float) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(deadline - monotonic()):
                await self._changed.wait()
        self._changed.clear()
        if any(person.left for person in self.people):
            raise _Left
