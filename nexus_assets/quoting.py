"""Write text into SQL, or to a terminal, so that it stays text."""

import re
from collections.abc import Iterable
from datetime import datetime

Scalar = str | int | float | bool | datetime | None

# Escape sequences, line breaks and changes of writing direction.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def quote(name: str) -> str:
    """A column or table name."""
    return '"' + name.replace('"', '""') + '"'


def literal(value: Scalar) -> str:
    """A constant."""
    match value:
        case None:
            return "null"
        case datetime():
            return f"timestamp '{value.isoformat(sep=' ')}'"
        case str():
            return "'" + value.replace("'", "''").replace("\0", "' || chr(0) || '") + "'"
        case _:
            return str(value).lower()


def lower(text: str) -> str:
    """Lower case as DuckDB's `lower` gives it: a letter at a time. Python's own differs on İ and a final Σ."""
    return "".join(letter.lower()[0] for letter in text)


def literals(values: Iterable[Scalar]) -> str:
    """Constants for the inside of `in (...)` or `[...]`."""
    return ", ".join(map(literal, values))


def printable(text: str, *, keep_lines: bool = True) -> str:
    """With whatever a terminal would obey spelled out, as `\\x1b`. A line break is kept only with `keep_lines`."""
    return _CONTROLS.sub(lambda found: found[0] if keep_lines and found[0] == "\n" else ascii(found[0])[1:-1], text)
