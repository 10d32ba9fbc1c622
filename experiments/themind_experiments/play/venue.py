"""What open play and studies share: their guests, their tables, and the practice round."""

import asyncio
import logging
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from time import monotonic
from typing import Any

from themind_agents import Counting, Style
from themind_experiments.play.connection import Refused
from themind_experiments.play.guest import Guest
from themind_experiments.play.limits import Limits
from themind_experiments.play.lineup import Deal, line_up
from themind_experiments.play.messages import Hello
from themind_experiments.play.review import review
from themind_experiments.play.table import Ending, Table

PRACTICE_DEAL = Deal(0, {"hands": [[4, 31], [17, 42]], "level": 2})
PRACTICE_RULES = {"mode": "normal", "last_level": 2, "practice": True, "max_signals": 0}
PASSER_BY_SECONDS = 60  # how long a visitor is remembered who left without pressing anything
log = logging.getLogger("themind")


class Full(Exception):
    """There is no table to spare."""


class Venue(ABC):
    """Each guest is led from screen to screen by a task of their own, `visit`."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.address = ""  # where others can reach the server
        self.tables = 0
        self.visits: dict[Guest, asyncio.Task[None]] = {}
        coach = Counting([Style(pace=1.5)], "Coach")
        self._practice = line_up([coach], game=PRACTICE_RULES)
        self._practice.warm_up()

    @abstractmethod
    def link_of(self, hello: Hello) -> str:
        """The part of the opened link that says where its holder belongs."""

    @abstractmethod
    def new_guest(self, link: str, tokens: set[str]) -> Guest:
        """A guest for a browser that holds no seat here now, or raise `Refused`."""

    @abstractmethod
    async def visit(self, guest: Guest) -> None: ...

    def admit(self, hello: Hello) -> Guest:
        link, tokens = self.link_of(hello), {*hello.tokens, hello.fragment}
        for guest in self.visits:
            if guest.link == link and guest.token in tokens:
                return guest
        if len(self.visits) >= self.limits.guests:
            raise Refused(f"This server is full: it takes {self.limits.guests} visitors.")
        guest = self.new_guest(link, tokens)
        self.visits[guest] = asyncio.create_task(self._host(guest))
        return guest

    def forget_the_absent(self) -> None:
        for guest, visit in self.visits.items():
            kept = self.limits.keep_seconds if guest.has_chosen else PASSER_BY_SECONDS
            if guest.connection is None and monotonic() - guest.gone_since > kept:
                visit.cancel()

    @contextmanager
    def table_space(self) -> Iterator[None]:
        if self.tables >= self.limits.tables:
            raise Full(f"All {self.limits.tables} tables are taken. Please try again in a while.")
        self.tables += 1
        try:
            yield
        finally:
            self.tables -= 1

    async def practise(self, guest: Guest) -> bool:
        """Return whether they stayed to the end."""
        with self.table_space():
            shown = {"practice": True}
            table = Table(self._practice, [guest], self.limits, PRACTICE_DEAL, None, shown)
            ending = await table.play()
        if ending == "finished":
            await show_ending(table, 0, ending, guest)
        return ending == "finished"

    async def _host(self, guest: Guest) -> None:
        try:
            await self.visit(guest)
        except Exception:
            log.exception("A visit has ended in an error.")
        finally:
            del self.visits[guest]
            if guest.connection:
                guest.connection.end("This visit has ended. Reload the page to go on.")


async def show_ending(table: Table, seat: int, ending: Ending, guest: Guest) -> None:
    await guest.ask(table.view(seat, "over", ending=ending), "continue")


def review_screen(table: Table, seat: int, buttons: Sequence[str]) -> dict[str, Any]:
    return {
        "screen": "review",
        "names": table.view(seat, "over")["names"],
        "seat": seat,
        "buttons": buttons,
        **review(table.replay, table.limits.count_seconds),
    }
