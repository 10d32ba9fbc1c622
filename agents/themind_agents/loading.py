"""Find an agent by name, run directory or `module:attribute`, or wrap an object."""

import importlib
import re
import warnings
from collections.abc import Callable
from functools import partial, reduce
from pathlib import Path
from typing import Any

from themind import Settings
from themind.extras import require
from themind.validation import suggest
from themind_agents.agent import Agent
from themind_agents.expert import SHIPPED, Expert, tuned
from themind_agents.learning import weights
from themind_agents.learning.settings import PPOSettings, SB3Settings
from themind_agents.outside import Copies, Function
from themind_agents.partners import TEST_PARTNERS, strangers
from themind_agents.policy import Policy
from themind_agents.scripted import Counting, Eager, Random, Style

BEST, LAST, EVALUATION = "best.safetensors", "last.safetensors", "evaluation.json"
IMPORT_PATH = re.compile(r"[\w.]+:[\w.]+")

SCRIPTS: dict[str, Callable[[], Policy]] = {
    "random": Random,
    "eager": Eager,
    "counter": Counting,
    "sync": lambda: Counting([Style.of({"adapts": True, **tuned()["sync"]["all"]})], "sync"),
    "expert": Expert,
    "sacrifice": partial(Expert, sacrifice="tuned"),
    "strangers": strangers,
    **{name: partial(Counting, [style], name) for name, style in TEST_PARTNERS.items()},
}


def names() -> list[str]:
    """The built-in agents."""
    return [*SCRIPTS, *sorted(path.stem for path in SHIPPED.glob("*.safetensors"))]


def load(agent: Any) -> Agent:
    """One seat's agent. It takes whatever `load_policy` does."""
    return Agent(load_policy(agent))


def load_policy(agent: Any) -> Policy:
    """The batched form of a built-in name, a run directory, a weights file, "module:attribute",
    a function of the observation, an object with `act`, or a Stable-Baselines3 model."""
    if not isinstance(agent, str | Path):
        return _wrap(agent, getattr(agent, "__name__", type(agent).__name__))
    path = Path(agent).expanduser()
    if isinstance(agent, str) and (name := agent.lower()) in names():
        if (path / BEST).exists() and agent.lower() == path.name.lower():
            raise ValueError(
                f"{agent} is both built in and a run here; write ./{agent} for the run"
            )
        return (
            SCRIPTS[name]() if name in SCRIPTS else _stored(SHIPPED / f"{name}.safetensors", name)
        )
    if path.is_dir():
        if not (path / BEST).exists():
            raise ValueError(f"{path} is not a run directory: it has no {BEST}")
        policy = _stored(path / BEST, path.resolve().name)
        if not (path / EVALUATION).exists():
            steps = weights.read(path / BEST, "weights").facts.get("steps")
            warnings.warn(f"{path} is unfinished: its best weights had {steps} steps", stacklevel=2)
        return policy
    if path.exists():
        return _stored(path, f"{path.resolve().parent.name}/{path.stem}")
    if IMPORT_PATH.fullmatch(str(agent)):
        return _wrap(_imported(str(agent)), str(agent))
    raise ValueError(f"there is no agent or run {str(agent)!r}; {suggest(agent, names())}")


def _imported(import_path: str) -> Any:
    module, attribute = import_path.split(":")
    try:
        return reduce(getattr, attribute.split("."), importlib.import_module(module))
    except (ImportError, AttributeError) as error:
        raise ValueError(f"cannot import {import_path}: {error}") from error


def _wrap(agent: Any, name: str) -> Policy:
    if isinstance(agent, type):
        agent = agent()
    if isinstance(agent, Policy):
        return agent
    if isinstance(agent, Agent):
        return agent.policy
    if hasattr(agent, "predict") and hasattr(agent, "policy"):
        from themind_agents.learning.sb3 import SB3Policy

        return SB3Policy(agent.policy, name)
    if hasattr(agent, "act"):
        return Copies(agent, name)
    if callable(agent):
        return Function(agent, name)
    raise ValueError(f"{name} is no agent: give a function of the observation, or an `act` method")


def _stored(path: Path, name: str) -> Policy:
    arrays, facts = weights.read(path, "weights")
    try:
        game = Settings.of(facts["env"])
        if facts["trainer"] == "ppo":
            require("train", "torch")
            from themind_agents.learning.learned import Learned

            learned = Learned(PPOSettings.of(facts["settings"]), name)
            policy: Policy = learned
            network: Any = learned.actor
        else:
            require("sb3", "torch", "sb3_contrib")
            from themind_agents.learning.sb3 import SB3Trainer

            small = facts["settings"] | {"games": 1, "horizon": 2, "minibatches": 1}
            trainer = SB3Trainer(game, SB3Settings.of(small | {"device": "cpu"}), seed=None)
            policy, network = trainer.policy(), trainer.networks
        from themind_agents.learning.trainer import load_arrays

        load_arrays(network, arrays)
    except (KeyError, TypeError) as error:
        raise ValueError(f"{path} is damaged: its description lacks {error}") from None
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    policy.name = name
    policy.home = game.model_dump(exclude={"practice", "rewards", "max_cycles"})
    return policy
