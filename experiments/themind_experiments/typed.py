"""Settings as people type them: YAML files, and `key=value` on the command line."""

import io
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, ScalarNode
from ruamel.yaml.constructor import DuplicateKeyError, SafeConstructor
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.representer import RoundTripRepresenter

from themind._plumbing.validation import suggest
from themind.changes import dotted
from themind_experiments.arguments import listed

MAX_FILE_BYTES = 2**16


def shipped(folder: Path) -> list[str]:
    return sorted(path.stem for path in folder.glob("*.yaml"))


def find(source: str | Path, folder: Path, what: str) -> Path:
    names = shipped(folder)
    if (path := Path(source).expanduser()).is_file():
        return path
    if str(source).lower() in names:
        return folder / f"{str(source).lower()}.yaml"
    raise ValueError(
        f"there is no {what} file or shipped {what} {str(source)!r}; {suggest(source, names)}"
    )


@contextmanager
def blaming(source: object) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{source}: {error}") from None


def read_yaml(path: Path) -> dict[str, Any]:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise ValueError(f"the file is over the limit of {MAX_FILE_BYTES:,} bytes")
    values = _parse(path.read_bytes())
    if not isinstance(values, dict):
        raise ValueError("the file should hold `key: value` lines, with a space after each colon")
    return values


def to_yaml(values: Mapping[str, Any]) -> str:
    text, yaml = io.StringIO(), YAML()
    yaml.Representer = _Writer
    yaml.dump(values, text)
    return text.getvalue()


def as_changes(overrides: Iterable[str] | Mapping[str, Any]) -> dict[str, Any]:
    return dotted(overrides if isinstance(overrides, Mapping) else parse_overrides(overrides))


def parse_overrides(overrides: Iterable[str]) -> dict[str, Any]:
    changes = {}
    for override in listed(overrides):
        key, equals, value = (part.strip() for part in override.partition("="))
        if not (equals and value and re.fullmatch(r"\w+(\.\w+)*", key)):
            raise ValueError(f"{override!r} should look like key=value, such as env.players=3")
        if key in changes:
            raise ValueError(f"{key} is given twice; keep one")
        with blaming(override):
            # A name or a path stays as typed, even if it looks like a number.
            as_typed = key == "name" or (key == "init_from" and value != "null")
            changes[key] = value if as_typed else _parse(value)
    return changes


class _Reader(SafeConstructor):
    def construct_object(self, node: Any, deep: bool = False) -> Any:
        if isinstance(node, ScalarNode) and str(node.tag).endswith(":null") and not node.value:
            return {}  # an empty heading, or a value that was forgotten; but never "no limit"
        if isinstance(node, ScalarNode) and re.fullmatch(r"[1-9]\d{0,2}\.000", node.value):
            whole = node.value.removesuffix(".000")
            raise ValueError(
                f"line {node.start_mark.line + 1}: {node.value} is ambiguous; "
                f"write {whole} or {whole}_000"
            )
        return super().construct_object(node, deep)


class _Writer(RoundTripRepresenter):
    def represent_data(self, data: Any) -> Any:
        if data is None:
            return self.represent_scalar("tag:yaml.org,2002:null", "null")
        return super().represent_data(data)


def _parse(text: bytes | str) -> Any:
    yaml = YAML(typ="safe", pure=True)
    yaml.Constructor = _Reader
    try:
        return yaml.load(text)
    except DuplicateKeyError as error:
        key = str(error.problem).split('"')[1]
        line = error.problem_mark.line + 1
        raise ValueError(f"line {line}: {key} is given twice; keep one") from None
    except MarkedYAMLError as error:
        hint = "; indent with spaces, not tabs" if "\\t" in str(error.problem) else ""
        if "\N{NO-BREAK SPACE}" in (error.problem_mark.buffer or ""):
            hint = "; replace the no-break spaces in this file with plain ones"
        raise ValueError(f"line {error.problem_mark.line + 1}: {error.problem}{hint}") from None
    except (YAMLError, RecursionError) as error:
        raise ValueError(f"not YAML in UTF-8: {str(error).splitlines()[0]}") from None
