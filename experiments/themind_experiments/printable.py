"""Other people's text, made safe to print or to write into a report."""

import re
from collections.abc import Sequence

# Control characters, line separators, overrides of the writing direction, and undecodable bytes.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: object) -> str:
    """One line, in which whatever a terminal would obey is spelt out, as in `\\x1b[2J`."""
    return _UNSAFE.sub(lambda found: found[0].encode("unicode_escape").decode(), str(text))


def numbered(labels: Sequence[str]) -> list[str]:
    """Tell equal labels apart, as in `expert #1` and `expert #2`."""
    return [
        f"{label} #{labels[: at + 1].count(label)}" if labels.count(label) > 1 else label
        for at, label in enumerate(labels)
    ]
