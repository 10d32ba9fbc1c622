"""`themind play`: whoever opens the page gets a table, and a link for the other people at it."""

import asyncio
import secrets
from datetime import datetime
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

from themind_experiments.play.connection import Refused
from themind_experiments.play.guest import Guest, new_token
from themind_experiments.play.limits import Limits
from themind_experiments.play.lineup import Deal, Lineup
from themind_experiments.play.messages import MAX_NAME, Hello
from themind_experiments.play.table import Ending, Table
from themind_experiments.play.venue import Full, Venue, review_screen, show_ending

Game = asyncio.Task[tuple[Table, Ending]]


class Party:
    """People who share an invitation."""

    def __init__(self) -> None:
        self.invitation = new_token()
        self.waiting: dict[Guest, asyncio.Future[Game]] = {}
        self.playing = False


class OpenPlay(Venue):
    def __init__(
        self, lineup: Lineup, folder: Path, limits: Limits, deal: Deal | None = None
    ) -> None:
        """Every game is dealt afresh, unless `deal` fixes it."""
        super().__init__(limits)
        self._lineup, self._folder, self._deal = lineup, folder, deal
        self._parties: WeakValueDictionary[str, Party] = WeakValueDictionary()
        lineup.warm_up()
        folder.mkdir(parents=True, exist_ok=True)

    def link_of(self, hello: Hello) -> str:
        return hello.fragment

    def new_guest(self, link: str, tokens: set[str]) -> Guest:
        if link and link not in self._parties:
            raise Refused("This invitation is no longer open. Ask for a new link.")
        return Guest(link)

    async def visit(self, guest: Guest) -> None:
        party = self._parties[guest.link] if guest.link else Party()
        self._parties[party.invitation] = party
        notice = None
        while True:
            chosen = await guest.ask(self._welcome(guest, notice), "practise", "play")
            name = "".join(filter(str.isprintable, chosen.name)).strip()
            guest.name = name or guest.name or f"Guest {secrets.randbelow(9000) + 1000}"
            notice = None
            try:
                if chosen.choice == "practise" and not await self.practise(guest):
                    continue
                while await self._play_once(guest, party):
                    pass
            except Full as error:
                notice = str(error)

    def _welcome(self, guest: Guest, notice: str | None) -> dict[str, Any]:
        return {
            "screen": "welcome",
            "name": guest.name,
            "longest_name": MAX_NAME,
            "people": self._lineup.people,
            "agents": [agent.name for agent in self._lineup.agents],
            "notice": notice,
        }

    async def _play_once(self, guest: Guest, party: Party) -> bool:
        """Return whether they want another game."""
        if not (game := await self._gather(guest, party)):
            return False
        table, ending = await asyncio.shield(game)  # the game is the others' too
        [person] = (person for person in table.people if person.guest is guest)
        if person.left:
            return False
        await show_ending(table, person.seat, ending, guest)
        buttons = ("again", "home")
        chosen = await guest.ask(review_screen(table, person.seat, buttons), *buttons)
        return chosen.choice == "again"

    async def _gather(self, guest: Guest, party: Party) -> Game | None:
        """The game, once enough people wait for it. None if this guest gives up first."""
        if party.playing:
            raise Full("Every seat at this table is taken.")
        party.waiting[guest] = started = asyncio.get_running_loop().create_future()
        if len(party.waiting) == self._lineup.people:
            waiting, party.waiting, party.playing = party.waiting, {}, True
            game = asyncio.create_task(self._play(party, list(waiting)))
            for place in waiting.values():
                place.set_result(game)
            return game
        back = asyncio.create_task(guest.ask(self._lobby(party), "home"))
        self._show_lobby(party)
        try:
            waits: list[asyncio.Future[Any]] = [started, back]
            limit = self.limits.lobby_seconds
            await asyncio.wait(waits, timeout=limit, return_when=asyncio.FIRST_COMPLETED)
        finally:
            back.cancel()
            if party.waiting.pop(guest, None):
                self._show_lobby(party)
        if not started.done() and not back.done():
            raise Full("Nobody came to fill the table.")
        return started.result() if started.done() else None

    def _lobby(self, party: Party) -> dict[str, Any]:
        return {
            "screen": "lobby",
            "invitation": f"{self.address}#{party.invitation}",
            "names": [guest.name for guest in party.waiting],
            "people": self._lineup.people,
            "agents": [agent.name for agent in self._lineup.agents],
        }

    def _show_lobby(self, party: Party) -> None:
        for guest in party.waiting:
            guest.show(self._lobby(party))

    async def _play(self, party: Party, guests: list[Guest]) -> tuple[Table, Ending]:
        for seat, guest in enumerate(guests):
            if guest.name in [other.name for other in guests[:seat]]:
                guest.name += f" {seat + 1}"
        path = self._folder / f"{datetime.now():%Y-%m-%d-%H%M%S}-{secrets.token_hex(4)}.json"
        try:
            with self.table_space():
                table = Table(self._lineup, guests, self.limits, self._deal or Deal(), path)
                ending = await table.play()
        finally:
            party.playing = False
        if len(table.game.events) == 1:  # nothing was played
            path.unlink(missing_ok=True)
        return table, ending
