"""Find an agent by name, run directory or `module:attribute`, or wrap an object."""

import re
import warnings
from collections.abc import Iterable
from copy import copy
from functools import reduce
from pathlib import Path
from typing import Any

from themind._plumbing.validation import likely_meant
from themind_agents import weights
from themind_agents.adapters.copies import is_sb3_model
from themind_agents.adapters.language import LanguageModel, endpoint
from themind_agents.adapters.language.journal import digest
from themind_agents.adapters.users import from_user
from themind_agents.agent import Agent
from themind_agents.catalogue import built_in, names
from themind_agents.importing import import_named
from themind_agents.plugins import AGENTS
from themind_agents.policy import Policy
from themind_agents.stored import load_stored

BEST, LAST, EVALUATION = "best.safetensors", "last.safetensors", "evaluation.json"
IMPORT_PATH = re.compile(r"([\w.]+|.+\.py):[\w.]+")


def load(agent: Any) -> Agent:
    """One seat's agent. It takes whatever `load_policy` does."""
    return Agent(load_policy(agent))


def load_policy(agent: Any) -> Policy:
    """The batched form of a built-in name, a run directory, a weights file, "module:attribute",
    "openai:MODEL", a function of the observation, an object with `act`, or an SB3 model."""
    if not isinstance(agent, str | Path):
        return _wrap(agent, getattr(agent, "__name__", type(agent).__name__))
    if isinstance(agent, str) and agent.startswith(endpoint.PREFIX):
        return endpoint.openai_agent(agent.removeprefix(endpoint.PREFIX))
    path = Path(agent).expanduser()
    if isinstance(agent, str) and ((name := agent.lower()) in names() or name in AGENTS):
        if (path / BEST).exists() and agent.lower() == path.name.lower():
            raise ValueError(
                f"{agent} is both built in and a run here; write ./{agent} for the run"
            )
        return built_in(name) if name in names() else _registered(name)
    if path.is_dir():
        if not (path / BEST).exists():
            advice = f"; for the runs in it, write {path}/*/" * any(path.glob(f"*/{BEST}"))
            raise ValueError(f"{path} is not a run directory: it has no {BEST}{advice}")
        policy = load_stored(path / BEST, path.resolve().name)
        if not (path / EVALUATION).exists():
            steps = weights.read(path / BEST, "weights").facts.get("steps")
            warnings.warn(f"{path} is unfinished: its best weights had {steps} steps", stacklevel=2)
        return policy
    if path.exists():
        return load_stored(path, f"{path.resolve().parent.name}/{path.stem}")
    if IMPORT_PATH.fullmatch(str(agent)):
        return _imported(str(agent))
    raise ValueError(f"there is no agent or run {str(agent)!r}; {advice_for(str(agent))}")


def advice_for(unknown: str) -> str:
    """The agent, run or import path that may have been meant."""
    module, _, attribute = unknown.rpartition(".")
    if module and Path(f"{module}.py").is_file():
        return f"did you mean '{module}:{attribute}'?"
    meant = likely_meant(unknown, names() + AGENTS.names()) or likely_run(Path(unknown))
    return f"did you mean '{meant}'?" if meant else "see `themind list`"


def likely_run(path: Path) -> Path | None:
    """One with a like name, beside this path or in `runs`."""
    folder = path.expanduser().parent if len(path.parts) > 1 else Path("runs")
    name = likely_meant(path.name, [best.parent.name for best in folder.glob(f"*/{BEST}")])
    return folder / name if name else None


def load_policies(agents: Iterable[Any]) -> list[Policy]:
    """Load each agent once. Different ones that share a name get their paths, or else numbers."""
    keyed = [(str(one) if isinstance(one, str | Path) else id(one), one) for one in agents]
    policies = {key: load_policy(agent) for key, agent in dict(keyed).items()}
    taken = [policy.name for policy in policies.values()]
    for at, (key, policy) in enumerate(list(policies.items())):
        if taken.count(policy.name) > 1:
            number = taken[: at + 1].count(policy.name)
            policies[key] = renamed = copy(policy)
            renamed.name = key if isinstance(key, str) else f"{policy.name} #{number}"
    return [policies[key] for key, _ in keyed]


def _registered(name: str) -> Policy:
    policy = copy(load_policy(AGENTS[name]))
    policy.name = name
    return policy


def _imported(import_path: str) -> Policy:
    source, attribute = import_path.rsplit(":", 1)
    try:
        module = import_named(source)
        agent = reduce(getattr, attribute.split("."), module)
    except (ImportError, AttributeError) as error:
        raise ValueError(f"cannot import {import_path}: {error}") from error
    policy = _wrap(agent, import_path)
    if policy.name in (Policy.name, "<lambda>"):
        policy.name = import_path
    if isinstance(policy, LanguageModel) and not policy.identity and module.__file__:
        code = Path(module.__file__)
        policy.identity = digest(code, attribute, code.read_bytes())
    return policy


def _wrap(agent: Any, name: str) -> Policy:
    if isinstance(agent, type) and issubclass(agent, Policy):
        agent = agent()
    if isinstance(agent, Policy):
        return agent
    if type(owner := getattr(agent, "__self__", agent)) is Agent:  # or its `act` or `decide`
        return owner.policy
    model = owner if name == "predict" else agent
    if is_sb3_model(model):
        from themind_agents.adapters.sb3 import from_model

        return from_model(model, name if model is agent else type(model).__name__)
    return from_user(agent, name)
