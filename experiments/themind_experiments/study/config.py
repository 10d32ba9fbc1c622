"""What an organiser writes down about a study."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from themind import MAX_LEVEL
from themind._plumbing.validation import Checked
from themind.live import LiveGame
from themind_experiments.play.lineup import Deal, Lineup, line_up
from themind_experiments.training.config import Versioned
from themind_experiments.typed import blaming, find, read_yaml

STUDIES = Path(__file__).parent / "studies"
MAX_QUESTIONS = 30
MAX_TEXT_QUESTIONS = 5  # so that all the answers fit into one message

Name = Annotated[str, Field(min_length=1, max_length=64)]


class Question(Checked):
    name: Name = Field(description="Its name in answers.csv")
    text: str = Field(min_length=1, description="What the participant reads")
    kind: Literal["rating", "text"] = Field("rating", description="A text may be left empty")
    points: int = Field(7, ge=2, le=11, description="A rating runs from 1 to this")
    low: str = Field("Strongly disagree", description="The label of 1")
    high: str = Field("Strongly agree", description="The label of the highest rating")


class Condition(Checked):
    partners: tuple[str, ...] = Field(min_length=1, max_length=3, description="One to three agents")
    game: dict[str, Any] = Field({}, description="Settings that differ from the study's")


class Study(Versioned):
    name: str = Field(description="Names the study's folder; by default, the file's name")
    title: str = Field("A study of The Mind", description="The heading over the consent text")
    consent: str = Field(min_length=1, description="Plain text; a blank line starts a paragraph")
    id_parameter: Name = Field("participant", description="The link's parameter that holds the id")
    conditions: dict[Name, Condition] = Field(
        min_length=1, max_length=26, description="By name: `partners`, and perhaps a `game`"
    )
    game: dict[str, Any] = Field({}, description="The environment's settings, in every condition")
    games: int = Field(1, ge=1, le=100, description="Games in each condition")
    deals: list[Any] | None = Field(
        None, description="For each game in the order of play: a seed, or hands for one round"
    )
    practice: bool = Field(True, description="Begin with the practice round")
    review: bool = Field(False, description="Show the timeline and the paces after each game")
    questions: list[Question] = Field(
        [], max_length=MAX_QUESTIONS, description="Asked after each condition"
    )
    completion_code: Name | None = Field(None, description="By default, one for each participant")
    participants: int = Field(1000, ge=1, le=100_000, description="The most who may consent")

    @field_validator("name")
    @classmethod
    def _names_a_folder(cls, name: str) -> str:
        if not name.strip(". ") or not name.isprintable() or set(name) & set("/\\:"):
            raise ValueError(f"{name!r} cannot be the name of a folder")
        return name

    @field_validator("deals")
    @classmethod
    def _seeds_or_hands(cls, deals: list[Any] | None) -> list[Any] | None:
        for deal in deals or ():
            hands = isinstance(deal, list) and all(isinstance(hand, list) for hand in deal)
            if not (deal and hands) and not (type(deal) is int and deal >= 0):
                raise ValueError(f"{deal!r} is neither a seed nor hands such as [[3, 40], [9, 17]]")
        return deals

    @model_validator(mode="after")
    def _agree(self) -> Self:
        if self.deals is not None and len(self.deals) != self.length:
            raise ValueError(f"deals lists {len(self.deals)}, but each plays {self.length} games")
        names = [question.name for question in self.questions]
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise ValueError(f"two questions are named {twice!r}")
        if sum(question.kind == "text" for question in self.questions) > MAX_TEXT_QUESTIONS:
            raise ValueError(f"at most {MAX_TEXT_QUESTIONS} questions can be of the kind text")
        return self

    @property
    def length(self) -> int:
        """How many games each participant plays."""
        return len(self.conditions) * self.games

    def orders(self) -> list[list[str]]:
        """A Williams square: conditions are equally often in each place, and after each other."""
        names, size = list(self.conditions), len(self.conditions)
        zigzag = [(place + 1) // 2 if place % 2 else -(place // 2) for place in range(size)]
        rows = [[names[(first + step) % size] for step in zigzag] for first in range(size)]
        if size % 2 and size > 1:  # an odd square is balanced only together with its mirror image
            rows += [row[::-1] for row in rows]
        return rows

    def lineups(self) -> dict[str, Lineup]:
        """Load every condition's agents, and check that each deal fits its table."""
        lineups = {}
        for name, condition in self.conditions.items():
            with blaming(f"condition {name}"):
                lineups[name] = line_up(condition.partners, 1, self.game | condition.game)
                for place in range(len(self.deals or ())):
                    lineup, deal = self.table_for(lineups[name], place, seed=0)
                    LiveGame(lineup.settings, deal.seed, deal.options)
        return lineups

    def table_for(self, lineup: Lineup, place: int, seed: int) -> tuple[Lineup, Deal]:
        """For the game at this place in the order. `seed` serves where no seed is fixed."""
        fixed = seed if self.deals is None else self.deals[place]
        if isinstance(fixed, int):
            return lineup, Deal(fixed)
        level = min(max(*map(len, fixed), 1), MAX_LEVEL)
        mode = "blind" if lineup.settings.mode == "blind" else "normal"
        one_round = lineup.settings.but(mode=mode, first_level=level, last_level=level)
        return Lineup(lineup.people, lineup.agents, one_round), Deal(seed, {"hands": fixed})


def load_study(source: str | Path) -> Study:
    """From a YAML file, or the name of a shipped study."""
    path = find(source, STUDIES, "study")
    with blaming(source):
        return Study.of({"name": path.stem, **read_yaml(path)})
