"""Checked settings, whose errors are one line that names the key and the likely fix."""

import reprlib
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Self, Union, get_args, get_origin

import numpy as np
from pydantic import BaseModel, ConfigDict, ValidationError, model_validator


class Checked(BaseModel):
    """Frozen settings that refuse unknown keys and take choices in any letter case."""

    model_config = ConfigDict(
        frozen=True, allow_inf_nan=False, extra="forbid", defer_build=True, validate_default=True
    )

    @classmethod
    def of(cls, values: Any) -> Self:
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise ValueError(_first_problem(error)) from None

    @model_validator(mode="before")
    @classmethod
    def _tidy(cls, values: Any) -> Any:
        if values is None:  # a heading with nothing under it
            return {}
        if not isinstance(values := plain(values), dict):
            return values
        tidied = {key: plain(value) for key, value in values.items()}
        for key, value in list(tidied.items()):
            if key not in cls.model_fields:
                raise ValueError(f"unknown setting {key!r}; {cls.advice(key)}")
            kind = cls.model_fields[key].annotation
            if isinstance(value, bool) and kind is not bool:
                raise ValueError(f"{key} cannot be {str(value).lower()}")
            if isinstance(value, dict) and not value and not _holds_settings(kind):
                raise ValueError(no_value(key))
            if isinstance(value, str) and get_origin(kind) is Literal:
                tidied[key] = choose(key, value, get_args(kind))
            elif isinstance(value, str) and get_origin(kind) is tuple:
                tidied[key] = (value,)
            elif isinstance(value, str) and value.lower() == "none" and NoneType in get_args(kind):
                tidied[key] = None  # YAML's word for it is null
        return tidied

    @classmethod
    def advice(cls, key: object) -> str:
        """A real setting under the wrong heading is likelier than a misspelling."""
        if "." in str(key):
            return "in a file, put each part on a line of its own, indented under the one before"
        for heading, field in cls.model_fields.items():
            for kind in (field.annotation, *get_args(field.annotation)):
                if key in getattr(kind, "model_fields", ()):
                    return f"did you mean '{heading}.{key}'?"
        return suggest(key, cls.model_fields)


class _Switches(Checked):
    values: dict[str, bool]


def switches(**values: Any) -> list[bool]:
    """Each value as a true boolean, so that "false" from a command line does not count as on."""
    try:
        return list(_Switches.of({"values": values}).values.values())
    except ValueError as error:
        raise ValueError(str(error).removeprefix("values.")) from None


def plain(value: Any) -> Any:
    """Containers of config libraries, and NumPy's arrays and numbers, as Python's own.

    Plain ones are not looked into, since YAML's aliases can make a small file unfold without end.
    """
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, str | bytes | dict | list | tuple | BaseModel):
        return value
    if isinstance(value, Mapping) or (hasattr(value, "items") and hasattr(value, "keys")):
        return {key: plain(inner) for key, inner in value.items()}
    return list(map(plain, value)) if isinstance(value, Sequence) else value


def choose(what: str, word: str, choices: Iterable[str]) -> str:
    choice = word.strip().lower()
    if choice not in choices:
        raise ValueError(f"unknown {what} {word!r}; {suggest(word, choices)}")
    return choice


def likely_meant(word: object, choices: Iterable[str]) -> str | None:
    matches = get_close_matches(str(word).lower(), list(choices), n=1, cutoff=0.7)
    return matches[0] if matches else None


def suggest(word: object, choices: Iterable[str]) -> str:
    match = likely_meant(word, choices)
    return f"did you mean {match!r}?" if match else f"choose from {', '.join(choices)}"


def no_value(key: str) -> str:
    """A key with nothing after it in a file arrives as an empty heading."""
    return f"{key} has no value; write one, or remove the line"


def _holds_settings(kind: Any) -> bool:
    if get_origin(kind) in (Union, UnionType, Annotated):
        return any(map(_holds_settings, get_args(kind)))
    kind = get_origin(kind) or kind
    return kind is Any or (isinstance(kind, type) and issubclass(kind, BaseModel | Mapping))


def _first_problem(error: ValidationError) -> str:
    problem = error.errors()[0]
    key = ".".join(str(part) for part in problem["loc"])
    if problem["type"] == "value_error":
        message = str(problem["ctx"]["error"])
    elif problem["type"] == "missing":
        message = "this setting is required"
    else:
        expected = "should hold `key: value` settings" if problem["type"] == "model_type" else None
        expected = expected or problem["msg"].removeprefix("Input ")
        message = f"{expected}, not {reprlib.repr(problem['input'])}"
    return f"{key}: {message}" if key else message
