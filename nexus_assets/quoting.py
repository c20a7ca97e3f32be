"""Write users' text into DuckDB SQL so that it stays text."""

from collections.abc import Iterable
from datetime import datetime

Scalar = str | int | float | bool | datetime | None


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
