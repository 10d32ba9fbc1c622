"""Independent copies of a user's agent, whatever form it has.

`copy.deepcopy` will not do: it shares a closure's variables, gives every copy the same random
stream, duplicates weights, and fails on a lock or an open file.
"""

import io
import pickle
import random
import sys
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from enum import Enum, auto
from types import CellType, CodeType, FunctionType, GeneratorType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from themind_agents.policy import Policy, is_trusted

_PLAIN = (type(None), bool, int, float, str, bytes)
_CONTAINERS = (tuple, list, dict, set, frozenset)


class _Treatment(Enum):
    SHARE = auto()
    COPY = auto()
    RESEED = auto()


class _Special(NamedTuple):
    treatment: _Treatment
    part: Any


class Original(pickle.Pickler):
    """An agent, pickled once and unpickled for each copy. Special parts stay outside the pickle."""

    def __init__(self, agent: Any, name: str) -> None:
        file = io.BytesIO()
        super().__init__(file, 4)
        self._name = name
        self._parts: dict[int, _Special] = {}
        self.stateless = self._treatment(agent) is _Treatment.SHARE
        self.dump(agent)
        self._pickled = file.getvalue()

    def copy(self, seed: int) -> Any:
        """Each random generator in the copy has a stream of its own, which `seed` fixes."""
        return _Copier(self._pickled, self._parts, seed).load()

    def __reduce__(self) -> Any:
        return Original, (self.copy(0), self._name)

    def persistent_id(self, part: Any) -> int | None:
        if (treatment := self._treatment(part)) is None:
            return None
        self._parts[id(part)] = _Special(treatment, part)
        return id(part)

    def reducer_override(self, part: Any) -> Any:
        if isinstance(part, FunctionType):
            agents = _global_agents(part)
            arguments = (_Shared(part), part.__closure__, bool(agents))
            state = (part.__defaults__, part.__kwdefaults__, vars(part), agents)
            return _function, arguments, state, None, None, _fill_function
        if isinstance(part, CellType):
            with suppress(ValueError):  # a variable that has no value yet
                return CellType, (), [part.cell_contents], None, None, _fill_cell
            return CellType, ()
        return NotImplemented

    def _treatment(self, part: Any) -> _Treatment | None:
        """None for a part that is simply pickled."""
        if type(part) in _PLAIN + _CONTAINERS or isinstance(part, CellType):
            return None
        if isinstance(part, FunctionType):
            return None if _may_keep_state(part) else _Treatment.SHARE
        if _is_fixed(part):
            return _Treatment.SHARE
        if _is_random_generator(part):
            return _Treatment.RESEED
        if hasattr(type(part), "__deepcopy__"):
            return _Treatment.COPY
        try:
            return _Treatment.SHARE if isinstance(part.__reduce_ex__(4), str) else None
        except (TypeError, RuntimeError, pickle.PicklingError):
            if _is_agent(part) or isinstance(part, GeneratorType):
                raise ValueError(
                    f"each seat needs its own {self._name}, but a {type(part).__name__} cannot be "
                    "copied; give a class that makes one when it is called"
                ) from None
            return _Treatment.SHARE  # a lock, a file, a connection


class _Copier(pickle.Unpickler):
    def __init__(self, pickled: bytes, parts: dict[int, _Special], seed: int) -> None:
        super().__init__(io.BytesIO(pickled))
        self._parts, self._seed = parts, seed
        self._made: dict[int, Any] = {}

    def persistent_load(self, key: int) -> Any:
        treatment, part = self._parts[key]
        if treatment is _Treatment.SHARE:
            return part
        if treatment is _Treatment.COPY:
            return deepcopy(part, self._made)
        if key not in self._made:
            self._made[key] = _reseeded(part, np.random.SeedSequence([self._seed, len(self._made)]))
        return self._made[key]


class _Shared:
    """Carries a function past the pickler uncopied, as the pattern for its copies."""

    def __init__(self, function: FunctionType) -> None:
        self.function = function


def _function(original: _Shared, closure: Any, own_globals: bool) -> FunctionType:
    function = original.function
    scope = dict(function.__globals__) if own_globals else function.__globals__
    return FunctionType(function.__code__, scope, function.__name__, None, closure)


def _fill_function(function: FunctionType, state: Any) -> None:
    function.__defaults__, function.__kwdefaults__, attributes, agents = state
    vars(function).update(attributes)
    function.__globals__.update(agents)


def _fill_cell(cell: CellType, contents: list[Any]) -> None:
    [cell.cell_contents] = contents


def _may_keep_state(function: FunctionType) -> bool:
    defaults = (*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values())
    mutable_default = any(type(value) not in _PLAIN for value in defaults)
    return bool(
        function.__closure__ or vars(function) or mutable_default or _global_agents(function)
    )


def _global_agents(function: FunctionType) -> dict[str, Any]:
    """As in `lambda seen: agent.act(seen)`, and the helpers in its module that use an agent.

    Other global variables belong to all the seats.
    """
    used = _globals_used(function).items()
    return {name: part for name, part in used if _leads_to_agent(part, function.__module__, set())}


def _leads_to_agent(part: Any, module: str, visited: set[FunctionType]) -> bool:
    if not isinstance(part, FunctionType):
        return _is_agent(part)
    if part.__module__ != module or part in visited:
        return False
    visited.add(part)
    return any(_leads_to_agent(used, module, visited) for used in _globals_used(part).values())


def _globals_used(function: FunctionType) -> dict[str, Any]:
    scope = function.__globals__
    return {name: scope[name] for name in _names_in(function.__code__) if name in scope}


def _names_in(code: CodeType) -> Iterator[str]:
    """Comprehensions and inner functions have code of their own."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


def _is_agent(part: Any) -> bool:
    return not isinstance(part, type | ModuleType) and hasattr(type(part), "act")


def _is_fixed(part: Any) -> bool:
    """Code and weights do not change in play."""
    torch = sys.modules.get("torch")
    return (
        isinstance(part, type | ModuleType | CodeType | _Shared)
        or (isinstance(part, Policy) and is_trusted(part))
        or (isinstance(part, np.ndarray) and not part.flags.writeable)
        or (torch is not None and isinstance(part, torch.nn.Parameter))
        or is_sb3_model(part)
    )


def is_sb3_model(agent: Any) -> bool:
    return hasattr(type(agent), "predict") and hasattr(agent, "policy")


def _is_random_generator(part: Any) -> bool:
    torch = sys.modules.get("torch")
    kinds = np.random.Generator | np.random.BitGenerator | np.random.RandomState | random.Random
    return isinstance(part, kinds) or (torch is not None and isinstance(part, torch.Generator))


def _reseeded(generator: Any, seeds: np.random.SeedSequence) -> Any:
    seed = int(seeds.generate_state(1)[0])
    if isinstance(generator, np.random.Generator):
        return np.random.Generator(_reseeded(generator.bit_generator, seeds))
    if hasattr(generator, "manual_seed"):
        return type(generator)(generator.device).manual_seed(seed)
    return type(generator)(seed)
