"""Agents from their files."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from themind import Settings
from themind._plumbing.extras import require
from themind_agents import weights
from themind_agents.migrations import settings_from_format_1
from themind_agents.plugins import TRAINERS
from themind_agents.policy import Policy
from themind_agents.trainers.settings import TrainerSettings, settings_of

_NOT_WEIGHTS = {
    ".py": "write {path}:NAME for the agent that it defines",
    ".zip": "load a Stable-Baselines3 model in a file of your own, and write FILE.py:NAME",
    ".csv": "for the runs of a sweep, end the pattern with a slash, as in runs/sweep-mine/*/",
}


def load_stored(path: Path, name: str) -> Policy:
    if path.suffix.lower() == ".json":
        from themind_agents.scripted.fitted import load_fitted

        return load_fitted(path)
    if advice := _NOT_WEIGHTS.get(path.suffix.lower()):
        raise ValueError(f"{path} is not an agent by itself; {advice.format(path=path)}")
    arrays, facts = weights.read(path, "weights")
    try:
        game, settings = Settings.of(facts["env"]), stored_settings(facts)
        require("train", "torch")
        if facts["trainer"] == "sb3":
            require("sb3", "sb3_contrib")
        from themind_agents.trainers.trainer import load_arrays

        policy, actor = TRAINERS[facts["trainer"]].blank(game, settings)
        load_arrays(actor.eval(), arrays)
        policy.steps = int(facts["steps"]) + int(facts.get("earlier_steps", 0))
    except (KeyError, TypeError) as error:
        raise ValueError(f"{path} is damaged: its description lacks {error}") from None
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    policy.name, policy.seed = name, facts.get("seed")
    policy.met_test_partners = bool(facts.get("met_test_partners"))
    policy.home = game.model_dump(exclude={"practice", "rewards", "max_cycles"})
    return policy


def stored_settings(facts: Mapping[str, Any]) -> TrainerSettings:
    settings = facts["settings"]
    if facts["format"] == 1:
        settings = settings_from_format_1(facts["trainer"], settings)
    return settings_of(facts["trainer"]).of(settings)
