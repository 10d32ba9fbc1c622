"""A participant's way through a study. Each step is stored, and skipped when they come back."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from string import ascii_uppercase
from typing import Any, TypeVar
from urllib.parse import parse_qs

from themind_experiments.play.connection import Refused
from themind_experiments.play.guest import Guest
from themind_experiments.play.limits import Limits
from themind_experiments.play.lineup import Lineup
from themind_experiments.play.messages import MAX_ANSWER, Hello
from themind_experiments.play.table import Table
from themind_experiments.play.venue import Full, Venue, review_screen, show_ending
from themind_experiments.study.config import Question, Study
from themind_experiments.study.folder import Participant, StudyFolder, enrol, now

MAX_ID = 64
TAKEN = "This participant id has already begun. Open the link in the browser where you started."

Result = TypeVar("Result")


class StudyVenue(Venue):
    def __init__(
        self, study: Study, lineups: Mapping[str, Lineup], folder: StudyFolder, limits: Limits
    ) -> None:
        super().__init__(limits)
        self._study, self._lineups, self._folder = study, lineups, folder
        self._participants = {participant.id: participant for participant in folder.participants()}
        for lineup in lineups.values():
            lineup.warm_up()

    def link_of(self, hello: Hello) -> str:
        id = parse_qs(hello.query).get(self._study.id_parameter, [""])[0].strip()
        if not (0 < len(id) <= MAX_ID and id.isprintable()):
            raise Refused("This link has no valid participant id. Use the one that you were sent.")
        return id

    def new_guest(self, link: str, tokens: set[str]) -> Guest:
        known = self._participants.get(link)
        if known and known.token in tokens:
            return Guest(link, known.token)
        if reason := self._no_place_for(link):
            raise Refused(reason)
        return Guest(link)

    async def visit(self, guest: Guest) -> None:
        study, guest.name = self._study, guest.link
        participant = self._participants.get(guest.link)
        if participant is None or participant.token != guest.token:
            participant = await self._consent(guest)
        if not participant.introduced:
            await self._introduce(guest)
            participant.introduced = True
            await self._save(participant)
        for block, condition in enumerate(participant.order):
            for place in range(block * study.games, (block + 1) * study.games):
                while participant.games[place].ending is None:
                    await guest.ask(self._announcement(participant, place), "continue")
                    await _when_free(guest, partial(self._play, guest, participant, place))
            if study.questions and condition not in participant.answers:
                title = f"About {self._team(participant, block * study.games)}"
                participant.answers[condition] = await self._answers(guest, title)
                await self._save(participant)
        participant.finished = participant.finished or now()
        await self._save(participant)
        await guest.ask({"screen": "done", "code": participant.code})

    def _no_place_for(self, id: str) -> str | None:
        if id in self._participants:
            return TAKEN
        if len(self._participants) >= self._study.participants:
            return "This study is full."
        return None

    async def _consent(self, guest: Guest) -> Participant:
        screen = {"screen": "consent", "title": self._study.title, "text": self._study.consent}
        while (await guest.ask(screen, "agree", "decline")).choice == "decline":
            farewell = "Nothing about you has been stored. You can close this page."
            await guest.ask(_message("Thank you all the same", farewell, "Back"), "continue")
        if reason := self._no_place_for(guest.link):  # it went while they were reading
            await guest.ask(_message("Sorry", reason))
        participant = enrol(self._study, self._participants.values(), guest.link, guest.token)
        self._participants[guest.link] = participant
        await self._save(participant)
        return participant

    async def _introduce(self, guest: Guest) -> None:
        """Whoever leaves the practice round, or is away for too long, starts here again."""
        practice = self._study.practice
        while True:
            await guest.ask({"screen": "instructions", "practice": practice}, "continue")
            if not practice or await _when_free(guest, partial(self.practise, guest)):
                return

    def _partners(self, participant: Participant, place: int) -> list[str]:
        """Letters, so that the page is never told the condition."""
        letter = ascii_uppercase[place // self._study.games]
        count = len(self._lineups[participant.games[place].condition].agents)
        return [f"Partner {letter}{at + 1 if count > 1 else ''}" for at in range(count)]

    def _team(self, participant: Participant, place: int) -> str:
        return " and ".join(self._partners(participant, place))

    def _announcement(self, participant: Participant, place: int) -> dict[str, Any]:
        again = " again" if place % self._study.games else ""
        text = f"You play with {self._team(participant, place)}{again}."
        begun = self._folder.replay_path(participant, place).exists()
        title = f"Game {place + 1} of {self._study.length}"
        return _message(title, text, "Back to the game" if begun else "Deal the cards")

    async def _play(self, guest: Guest, participant: Participant, place: int) -> None:
        game, path = participant.games[place], self._folder.replay_path(participant, place)
        lineup, deal = self._study.table_for(self._lineups[game.condition], place, game.seed)
        shown = {"names": ["You", *self._partners(participant, place)], "study": True}

        async def count_pause() -> None:
            game.pauses += 1
            await self._save(participant)

        with self.table_space():
            table = Table(lineup, [guest], self.limits, deal, path, shown)
            ending = await table.play(count_pause)
        if ending in ("finished", "agent failed"):  # any other game waits to be resumed
            game.ending = ending
            await self._save(participant)
        if ending != "left":
            await show_ending(table, 0, ending, guest)
        if ending == "finished" and self._study.review:
            await guest.ask(review_screen(table, 0, ["continue"]), "continue")

    async def _answers(self, guest: Guest, title: str) -> dict[str, int | str]:
        questions = self._study.questions
        screen = {"screen": "questions", "title": title, "longest_answer": MAX_ANSWER}
        form = screen | {"questions": [dict(question) for question in questions]}
        while True:
            given = (await guest.ask(form, "answer")).answers
            if all(_fits(question, given.get(question.name)) for question in questions):
                return {question.name: given[question.name] for question in questions}
            form["notice"] = "Please give every rating."

    async def _save(self, participant: Participant) -> None:
        await asyncio.to_thread(self._folder.save, participant)


def _message(title: str, text: str, button: str | None = None) -> dict[str, Any]:
    return {"screen": "message", "title": title, "text": text, "button": button}


def _fits(question: Question, answer: int | str | None) -> bool:
    if question.kind == "text":
        return isinstance(answer, str)
    return isinstance(answer, int) and 1 <= answer <= question.points


async def _when_free(guest: Guest, play: Callable[[], Awaitable[Result]]) -> Result:
    while True:
        try:
            return await play()
        except Full as error:
            await guest.ask(_message("One moment", str(error), "Try again"), "continue")
