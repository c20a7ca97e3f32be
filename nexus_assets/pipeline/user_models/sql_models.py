"""Read a model's SELECT with DuckDB's own parser, so that whatever DuckDB runs is understood."""

import json
import re
from collections.abc import Iterator
from functools import cache
from typing import Any

import duckdb

from nexus_assets.errors import NexusError
from nexus_assets.pipeline.user_models.freshness import Needs
from nexus_assets.quoting import literal
from nexus_assets.sources.mapping.expressions import without_semicolon

Node = dict[str, Any]

_FILE_NAME = re.compile(r".*\.(csv|tsv|json|jsonl|ndjson|parquet)(\.gz|\.zst)?", re.IGNORECASE)
_FILE_READER = re.compile(r"read_\w+|parquet_\w+|glob|sniff_csv")
_OPEN_PIVOT = re.compile(r"(\bpivot\b.*?\bon\s+[\w.\"]+)(?=\s+(?:using|group)\b)", re.IGNORECASE | re.DOTALL)


def parse_select(text: str, place: str) -> tuple[str, Needs]:
    """The file's one SELECT, fit to stand inside another statement, and what it reads."""
    tree = _syntax_tree(text, place)
    tables, files, calls = set(), set(), set()
    is_opaque = False
    for node, steps in _nodes(tree, frozenset()):
        if node.get("type") == "BASE_TABLE":
            path = node["qualified_name"]["path"]
            if _FILE_NAME.fullmatch(".".join(path)):
                files.add(".".join(path))
            elif len(path) > 1 or path[0].lower() not in steps:
                tables.add(".".join(path).lower().removeprefix("nexus.").removeprefix("main."))
        elif node.get("type") == "TABLE_FUNCTION":
            name = node["function"]["function_name"].lower()
            if name in ("query", "query_table"):
                raise NexusError(f"{place}: {name}() hides which tables the model reads. Name them after `from`.")
            if _FILE_READER.fullmatch(name):
                paths = _texts(_arguments(node["function"])[:1])
                files.update(paths or ())
                is_opaque |= paths is None or any("://" in path for path in paths)
        elif node.get("class") == "FUNCTION":
            name = node["function_name"].lower()
            calls.add("today" if name == "age" and len(_arguments(node)) == 1 else name)
        elif node.get("class") == "COLUMN_REF" and node["column_names"][0].lower().startswith(("current_", "local")):
            calls.add(node["column_names"][0].lower())
    needs = Needs(frozenset(tables), frozenset(files), frozenset(calls), is_opaque)
    return f"select * from ({without_semicolon(text)}\n) as model", needs


def reserved_words() -> set[str]:
    """What cannot name a table unless it is quoted."""
    select = "select keyword_name from duckdb_keywords() where keyword_category in ('reserved', 'type_function')"
    return {word for (word,) in _parser().execute(select).fetchall()}


@cache
def _parser() -> duckdb.DuckDBPyConnection:
    return duckdb.connect(config={"threads": 1})


def _syntax_tree(text: str, place: str) -> Node:
    parsed = _serialized(text)
    if parsed.get("error_type") == "parser":
        line = text.encode()[: int(parsed.get("position", 0))].count(b"\n") + 1
        hint = " Jinja works only in a dbt project." if "{{" in text else ""
        raise NexusError(f"{place}, line {line}: {parsed['error_message']}.{hint}")
    if parsed["error"]:
        # DuckDB takes a PIVOT that does not list its values for several statements.
        parsed = _serialized(_OPEN_PIVOT.sub(r"\1 in ('')", text))
    if len(parsed.get("statements", ())) != 1:
        hint = " List each PIVOT's values: `on x in ('a', 'b')`." if "pivot" in text.lower() else ""
        raise NexusError(f"{place}: must hold one SELECT and nothing else.{hint}")
    return parsed


def _serialized(text: str) -> Node:
    [(tree,)] = _parser().execute(f"select json_serialize_sql({literal(text)}, skip_null := true)").fetchall()
    return dict(json.loads(tree))


def _nodes(tree: Node, steps: frozenset[str]) -> Iterator[tuple[Node, frozenset[str]]]:
    """Every node, with the names of the `with` steps that it can see."""
    waiting: list[tuple[Any, frozenset[str]]] = [(tree, steps)]
    while waiting:
        node, steps = waiting.pop()
        if isinstance(node, list):
            waiting += [(each, steps) for each in node]
        elif isinstance(node, dict):
            for step in node.get("cte_map", {}).get("map", ()):
                waiting.append((step["value"], steps))
                steps |= {step["key"].lower()}
            if node.get("type") == "RECURSIVE_CTE_NODE":
                steps |= {node["cte_name"].lower()}
            yield node, steps
            waiting += [(child, steps) for key, child in node.items() if key != "cte_map"]


def _arguments(call: Node) -> list[Node]:
    return [argument["expression"] for argument in call.get("arguments", ())]


def _texts(expressions: list[Node]) -> list[str] | None:
    """The values of constants and lists of constants; None if any is worked out."""
    texts = []
    for each in expressions:
        if each["class"] == "CONSTANT" and "text" in each["literal"]:
            texts.append(each["literal"]["text"])
        elif each.get("function_name") == "list_value" and (listed := _texts(_arguments(each))):
            texts += listed
        else:
            return None
    return texts
