"""Fit users' SQL into a larger query, and point a mapping's `where` and `{sql: ...}` at a file's columns."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import duckdb
from duckdb import DuckDBPyConnection

from nexus_assets.errors import NexusError
from nexus_assets.quoting import literal
from nexus_assets.sources.mapping.values import boolean_sql

_SELECT = "select "
_KEYWORDS = ("current_date", "current_time", "current_timestamp", "localtime", "localtimestamp")


@dataclass(frozen=True)
class Reference:
    """A column's name, and the bytes of the expression that spell it."""

    name: str
    start: int
    end: int
    compared_with: tuple[str, ...] = ()
    """The text constants that it is tested to be, or not to be."""


@dataclass(frozen=True)
class Expression:
    """One DuckDB expression."""

    text: str
    references: tuple[Reference, ...]

    def over(self, column: Callable[[str], str]) -> str:
        """The expression with each column's name replaced by the SQL that `column` gives for it."""
        content = self.text.encode()
        for each in sorted(self.references, key=lambda each: -each.start):
            content = content[: each.start] + _comparable(each, column(each.name)).encode() + content[each.end :]
        return f"({content.decode()}\n)"


def parse_expression(db: DuckDBPyConnection, text: str, place: str) -> Expression:
    [(serialized,)] = db.execute(f"select json_serialize_sql({literal(f'{_SELECT}({text}{chr(10)})')})").fetchall()
    tree = json.loads(serialized)
    if tree["error"] or len(tree["statements"]) != 1:
        raise NexusError(f"{text!r} is not a SQL expression: {tree.get('error_message', 'it has a ;')}", place=place)
    return Expression(text, tuple(_references(tree["statements"][0]["node"], frozenset(_KEYWORDS), ())))


def without_semicolon(statement: str) -> str:
    """One statement, fit to stand inside another. A semicolon in a text or a comment stays."""
    content = statement.encode()
    ends = (position for position, _ in duckdb.tokenize(statement) if content[position : position + 1] == b";")
    return content[: next(ends, None)].decode()


def _comparable(reference: Reference, sql: str) -> str:
    """Make comparisons with text mean what they seem to.

    `Status != 'deleted'` holds for an empty cell, and `IsDeleted = 'false'` for one respelled as `FALSE`.
    """
    spelling = {each.lower(): each for each in reference.compared_with}
    if not spelling:
        return sql
    text = f"coalesce({sql}, '')"
    if not spelling.keys() <= {"true", "false"}:
        return text
    true, false = (literal(spelling.get(word, word)) for word in ("true", "false"))
    return f"(case {boolean_sql(sql)} when true then {true} when false then {false} else {text} end)"


def _references(node: Any, bound: frozenset[str], constants: tuple[str, ...]) -> Iterator[Reference]:
    if isinstance(node, list):
        for child in node:
            yield from _references(child, bound, constants)
    elif not isinstance(node, dict):
        return
    elif node.get("class") == "COLUMN_REF":
        if node["column_names"][0].lower() not in bound:
            start = node["query_location"] - len(_SELECT) - 1
            yield Reference(".".join(node["column_names"]), start, start + node["query_location_length"], constants)
    else:
        if node.get("class") == "LAMBDA":
            bound |= {each.name.lower() for each in _references(node["lhs"], frozenset(), ())}
        yield from _references(list(node.values()), bound, _compared_constants(node))


def _compared_constants(node: dict[str, Any]) -> tuple[str, ...]:
    if node.get("type") not in ("COMPARE_EQUAL", "COMPARE_NOTEQUAL", "COMPARE_IN", "COMPARE_NOT_IN"):
        return ()
    sides = node.get("children") or [node.get("left", {}), node.get("right", {})]
    literals = [side.get("literal", {}) for side in sides]
    return tuple(each["text"] for each in literals if each.get("kind") == "STRING")
