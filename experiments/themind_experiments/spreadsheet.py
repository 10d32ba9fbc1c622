"""CSV that is safe to open in a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

_STARTS_A_FORMULA = ("=", "+", "-", "@", "\t", "\r")


def as_text(cell: Any) -> Any:
    """A leading apostrophe stops a spreadsheet from running text as a formula."""
    risky = isinstance(cell, str) and cell.lstrip(" ").startswith(_STARTS_A_FORMULA)
    return f"'{cell}" if risky else cell


def to_csv(rows: Sequence[Mapping[str, Any]]) -> str:
    """Rows may leave out columns."""
    columns = list(dict.fromkeys(key for row in rows for key in row))
    return columns_to_csv(columns, ([row.get(key) for key in columns] for row in rows))


def columns_to_csv(columns: Iterable[str], rows: Iterable[Iterable[Any]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(as_text, columns))
    writer.writerows(map(as_text, row) for row in rows)
    return text.getvalue()
