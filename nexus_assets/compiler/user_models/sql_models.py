"""What a project's own SQL model reads."""

import re
from pathlib import Path

from nexus_assets.compiler.syntax import Node, arguments, line_at, nodes, syntax_tree, table_name
from nexus_assets.compiler.user_models.freshness import Needs
from nexus_assets.errors import NexusError
from nexus_assets.sources.formats.batches import File
from nexus_assets.sources.mapping.expressions import without_semicolon

_FILE_NAME = re.compile(r".*\.(csv|tsv|json|jsonl|ndjson|parquet)(\.gz|\.zst)?", re.IGNORECASE)
_FILE_READER = re.compile(r"read_\w+|parquet_\w+|glob|sniff_csv")
_OPEN_PIVOT = re.compile(r"(\bpivot\b.*?\bon\s+[\w.\"]+)(?=\s+(?:using|group)\b)", re.IGNORECASE | re.DOTALL)


def parse_select(text: str, place: str) -> tuple[str, Needs]:
    """The file's one SELECT, fit to stand inside another statement, and what it reads."""
    tree = _one_select(text, place)
    tables, files, calls = set(), set(), set()
    is_opaque = False
    for node in nodes(tree):
        if node.get("type") == "BASE_TABLE":
            if _FILE_NAME.fullmatch(name := table_name(node)):
                files.add(name)
            else:
                tables.add(name.lower().removeprefix("nexus.").removeprefix("main."))
        elif node.get("type") == "TABLE_FUNCTION":
            name = node["function"]["function_name"].lower()
            if name in ("query", "query_table"):
                raise NexusError(f"{name}() hides which tables the model reads. Name them after `from`.", place=place)
            if _FILE_READER.fullmatch(name):
                paths = _texts(arguments(node["function"])[:1])
                files.update(paths or ())
                is_opaque |= paths is None or any("://" in path for path in paths)
        elif node.get("class") == "FUNCTION":
            name = node["function_name"].lower()
            calls.add("today" if name == "age" and len(arguments(node)) == 1 else name)
        elif node.get("class") == "COLUMN_REF" and node["column_names"][0].lower().startswith(("current_", "local")):
            calls.add(node["column_names"][0].lower())
    needs = Needs(frozenset(tables), frozenset(files), frozenset(calls), is_opaque)
    return f"select * from ({without_semicolon(text)}\n) as model", needs


def source_sql_needs(root: Path, path: str) -> Needs:
    """What a source's SQL file reads besides its `raw` aliases. If that cannot be told, it is read in every build."""
    try:
        return parse_select(File(0, path, root / path).text(None), path)[1]
    except NexusError:
        return Needs(is_opaque=True)


def _one_select(text: str, place: str) -> Node:
    parsed = syntax_tree(text)
    if parsed.get("error_type") == "parser":
        line = line_at(text, int(parsed.get("position", 0)))
        hint = " Jinja works only in a dbt project." if "{{" in text else ""
        raise NexusError(f"{parsed['error_message']}.{hint}", place=f"{place}, line {line}")
    if parsed["error"]:
        # DuckDB takes a PIVOT that does not list its values for several statements.
        parsed = syntax_tree(_OPEN_PIVOT.sub(r"\1 in ('')", text))
    if len(parsed.get("statements", ())) != 1:
        hint = " List each PIVOT's values: `on x in ('a', 'b')`." if "pivot" in text.lower() else ""
        raise NexusError(f"must hold one SELECT and nothing else.{hint}", place=place)
    return parsed


def _texts(expressions: list[Node]) -> list[str] | None:
    """The values of constants and lists of constants; None if any is worked out."""
    texts = []
    for each in expressions:
        if each["class"] == "CONSTANT" and "text" in each.get("literal", ()):
            texts.append(each["literal"]["text"])
        elif each.get("function_name") == "list_value" and (listed := _texts(arguments(each))):
            texts += listed
        else:
            return None
    return texts
