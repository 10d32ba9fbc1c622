"""Rewrite the docs' reference tables from the code: the lines after each `<!-- table: NAME -->`."""

import re
from pathlib import Path
from pkgutil import resolve_name

from pydantic import BaseModel

from themind import OBSERVATION, STATE, Clock, Settings
from themind.core.layout import Layout
from themind.settings import Rewards
from themind_agents.tracker.habits import Habits
from themind_agents.trainers.settings import (
    Clipping,
    GamesSettings,
    PPOSettings,
    SB3Settings,
    TrainerSettings,
)
from themind_experiments.sweep import Sweep
from themind_experiments.training.config import Config, Evaluating


def table(header: str, rows: list[list[object]]) -> str:
    lines = [header.split(), ["---"] * len(header.split()), *rows]
    return "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)


def layout(vector: Layout) -> str:
    rows = []
    for name, size, scale, meaning in vector.features:
        first = vector.start[name]
        index = first if size == 1 else f"{first}-{first + size - 1}"
        rows.append([index, f"`{name}`", scale.formula, meaning])
    return table("Index Name Encoding Meaning", rows)


def fields(model: type[BaseModel], *without: type[BaseModel]) -> str:
    rows = []
    for name, field in model.model_fields.items():
        if any(name in other.model_fields for other in without):
            continue
        plain = not (field.is_required() or isinstance(field.default, BaseModel))
        words = {"ge": "{}", "gt": "over {}", "le": "{}", "lt": "under {}"}
        ends = [
            word.format(f"{getattr(rule, end):,.14g}")
            for rule in field.metadata
            for end, word in words.items()
            if hasattr(rule, end)
        ]
        choices = [c for c in getattr(field.annotation, "__args__", ()) if isinstance(c, str)]
        open_ended = len(ends) == 1 and any(hasattr(rule, "ge") for rule in field.metadata)
        allowed = ", ".join(choices) or " to ".join(ends) + " or more" * open_ended
        rows.append([f"`{name}`", f"`{field.default}`" * plain, allowed, field.description])
    return table("Key Default Range Meaning", rows)


TABLES = {
    "observation": layout(OBSERVATION),
    "state": layout(STATE),
    "settings": fields(Settings),
    "clock": fields(Clock),
    "rewards": fields(Rewards),
    "config": fields(Config),
    "evaluation": fields(Evaluating),
    "trainer": fields(Clipping),
    "games": fields(GamesSettings, TrainerSettings),
    "ppo": fields(PPOSettings, Clipping, GamesSettings),
    "habits": fields(Habits),
    "sb3": fields(SB3Settings, Clipping),
    "sweep": fields(Sweep),
}


def named(name: str) -> str:
    """One of TABLES, or `module:name` for a model's fields or a function that returns Markdown."""
    if name in TABLES:
        return TABLES[name]
    source = resolve_name(name)
    return fields(source) if isinstance(source, type) else source()


def refreshed(page: str) -> str:
    marker = r"(<!-- table: ([\w.:]+) -->\n)(?:\|.*\n)*"
    return re.sub(marker, lambda found: found[1] + named(found[2]), page)


if __name__ == "__main__":
    docs = Path(__file__).parent
    for path in (docs.parent / "README.md", *docs.glob("*.md")):
        path.write_text(refreshed(path.read_text()))
