"""Read SQL with DuckDB's own parser, so that whatever DuckDB runs is understood, however it is laid out."""

import json
from collections.abc import Iterator
from functools import cache
from threading import Lock
from typing import Any

import duckdb

from nexus_assets.quoting import literal

Node = dict[str, Any]
"""Part of a syntax tree, as `json_serialize_sql` gives it."""

_PARSER_LOCK = Lock()


def syntax_tree(sql: str) -> Node:
    """Its `error` is true if the text is anything but SELECTs."""
    [(tree,)] = _query(f"select json_serialize_sql({literal(sql)}, skip_null := true, skip_empty := true)")
    return dict(json.loads(tree))


def reserved_words() -> set[str]:
    """What cannot name a table unless it is quoted."""
    select = "select keyword_name from duckdb_keywords() where keyword_category in ('reserved', 'type_function')"
    return {word for (word,) in _query(select)}


def nodes(tree: Node) -> Iterator[Node]:
    """Every node of a tree, but for those that read a CTE."""
    waiting: list[tuple[Any, frozenset[str]]] = [(tree, frozenset())]
    while waiting:
        node, ctes = waiting.pop()
        if isinstance(node, dict):
            for cte in node.get("cte_map", {}).get("map", ()):
                waiting.append((cte["value"], ctes))
                ctes |= {cte["key"].lower()}
            if node.get("type") == "RECURSIVE_CTE_NODE":
                ctes |= {node["cte_name"].lower()}
            if node.get("type") != "BASE_TABLE" or table_name(node).lower() not in ctes:
                yield node
            node = [child for key, child in node.items() if key != "cte_map"]
        waiting += [(child, ctes) for child in node if isinstance(child, (dict, list))]


def table_name(table: Node) -> str:
    return ".".join(table["qualified_name"]["path"])


def arguments(call: Node) -> list[Node]:
    return [argument["expression"] for argument in call.get("arguments", ())]


def line_at(sql: str, position: int) -> int:
    """The line, counted from 1, of one of the parser's positions. Those count bytes."""
    return sql.encode()[:position].count(b"\n") + 1


def _query(select: str) -> list[tuple[Any, ...]]:
    with _PARSER_LOCK:
        return _parser().execute(select).fetchall()


@cache
def _parser() -> duckdb.DuckDBPyConnection:
    return duckdb.connect(config={"threads": 1})
