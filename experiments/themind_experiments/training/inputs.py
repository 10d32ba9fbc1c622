"""The agents that a run builds on: its partners, and `init_from`. A run keeps copies of them."""

import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from themind_agents import Policy, load_policy, names
from themind_agents.loading import BEST, advice_for
from themind_agents.plugins import AGENTS
from themind_agents.weights import SHIPPED

Inputs = dict[str, bytes]  # each file's content, by the path that the config gives


def has_a_name(agent: str) -> bool:
    return agent.lower() in names() or agent in AGENTS


def file_of(agent: str) -> Path:
    """Never an import path: resuming a stranger's run must execute none of their code."""
    if has_a_name(agent):
        if not (path := SHIPPED / f"{agent.lower()}.safetensors").exists():
            raise ValueError(f"{agent} has no weights to start from")
        return path
    path = Path(agent).expanduser()
    path = path / BEST if path.is_dir() else path
    if not path.is_file():
        raise ValueError(
            f"{agent!r} is neither built in nor a run; {advice_for(agent)} (give an agent of your "
            "own a name with register_agent, and name its file with --plugin)"
        )
    return path


def full_path(agent: str) -> str:
    """So that the config means the same in any directory."""
    if has_a_name(agent):
        return agent
    file_of(agent)
    return str(Path(agent).expanduser().resolve())


def read_inputs(agents: Iterable[str]) -> Inputs:
    return {agent: file_of(agent).read_bytes() for agent in agents if not has_a_name(agent)}


def suffix_of(agent: str) -> str:
    return ".json" if agent.lower().endswith(".json") else ".safetensors"


@contextmanager
def as_file(agent: str, inputs: Mapping[str, bytes]) -> Iterator[Path]:
    if agent not in inputs:
        yield file_of(agent)
        return
    with tempfile.TemporaryDirectory() as scratch:
        (path := Path(scratch, f"agent{suffix_of(agent)}")).write_bytes(inputs[agent])
        try:
            yield path
        except ValueError as error:
            raise ValueError(str(error).replace(str(path), agent)) from None


def load_partners(partners: Sequence[str], inputs: Mapping[str, bytes]) -> list[Policy]:
    def load(agent: str) -> Policy:
        if agent not in inputs:
            return load_policy(agent if agent.lower() in names() else AGENTS[agent])
        with as_file(agent, inputs) as path:
            policy = load_policy(path)
        policy.name = Path(agent).name
        return policy

    loaded = {agent: load(agent) for agent in set(partners)}
    return [loaded[agent] for agent in partners]
