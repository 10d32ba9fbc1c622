"""Arguments of the public functions."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any


def listed(values: str | Path | Iterable[Any]) -> list[Any]:
    """A lone name or path is a list of one, where Python would take it letter by letter."""
    return [values] if isinstance(values, str | Path) else list(values)
