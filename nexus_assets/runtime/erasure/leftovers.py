"""Search the published results and the project's own files for what an erasure should have taken."""

import re
from collections.abc import Collection, Iterator, Set
from dataclasses import dataclass

from duckdb import DuckDBPyConnection

from nexus_assets.compiler.dbt.stages import DbtCall
from nexus_assets.compiler.model import Graph
from nexus_assets.compiler.user_models.folder import model_files
from nexus_assets.config.project import Project
from nexus_assets.identity.redacting import SEPARATOR, text_keys
from nexus_assets.quoting import literal, quote
from nexus_assets.runtime.loading import load_graph

_KEYS_PER_PATTERN = 200
_NO_TEXT = re.compile(r"U?(TINY|SMALL|BIG|HUGE)?INT(EGER)?|BOOLEAN|DOUBLE|FLOAT|DECIMAL.*|DATE|TIME.*|INTERVAL")


@dataclass(frozen=True)
class Leftover:
    place: str
    cause: str


def find_leftovers(db: DuckDBPyConnection, project: Project, keys: Set[str]) -> list[Leftover]:
    """It lists the tables that there are, so that it covers whatever models and users have added."""
    graph = load_graph(project)
    calls = (model for model in graph.values() if isinstance(model, DbtCall))
    snapshots = {node.name for call in calls for node in call.members if node.kind == "snapshot"}
    found = {}
    for name, columns in _tables(db, graph):
        holding = [column for column, texts in columns.items() if _holds(db, texts, keys)]
        evidence = f"a value of theirs is in {', '.join(holding)}" if holding else ""
        if name in snapshots or (name not in graph and not name.startswith("work.")):
            kind = "a dbt snapshot" if name in snapshots else "a table that Nexus did not make"
            found[name] = ", and ".join(filter(None, [kind, evidence]))
        elif holding:
            shown = (graph[name].asset if name in graph else None) or name
            found.setdefault(shown.replace("{type}", "entity"), evidence)
    for file in (project.root / "nexus.yaml", project.overrides, *model_files(project)):
        lines = file.read_text("utf-8", errors="replace").splitlines() if file.exists() else []
        if numbers := [str(number) for number, line in enumerate(lines, 1) if _is_in(line, keys)]:
            found[file.relative_to(project.root).as_posix()] = f"a value of theirs is on line {', '.join(numbers)}"
    return [Leftover(*each) for each in sorted(found.items())]


def _tables(db: DuckDBPyConnection, graph: Graph) -> Iterator[tuple[str, dict[str, str]]]:
    """Whatever stores rows, by name, with a SELECT of the texts of each column that can hold any."""
    listed = db.execute("""
        select table_schema, table_name, table_type, list((column_name, data_type) order by ordinal_position)
        from information_schema.tables
        inner join information_schema.columns using (table_catalog, table_schema, table_name)
        where table_catalog = current_database()
        group by all
        order by all""").fetchall()
    for schema, table, kind, columns in listed:
        name = f"{schema}.{table}".removeprefix("main.")
        if kind != "VIEW" or (name in graph and not graph[name].is_view):
            rows = f"{quote(schema)}.{quote(table)}"
            yield name, {each: _texts(rows, each, kind) for each, kind in columns if not _NO_TEXT.fullmatch(kind)}


def _texts(table: str, column: str, sql_type: str) -> str:
    # An ENUM's type holds its values, whether or not a row has them.
    if sql_type.startswith("ENUM(") and sql_type.endswith(")"):
        return f"select unnest(enum_range(cast(null as {sql_type}))) as text"
    return f"select cast({quote(column)} as varchar) as text from {table}"


def _holds(db: DuckDBPyConnection, texts: str, keys: Set[str]) -> bool:
    """DuckDB finds the few texts that come close, and the rules that redact a text then judge them."""
    ordered = sorted(keys)
    for start in range(0, len(ordered), _KEYS_PER_PATTERN):
        pattern = literal(_loosely(ordered[start : start + _KEYS_PER_PATTERN]))
        db.execute(f"select distinct text from ({texts}) where regexp_matches(text, {pattern}, 'is')")
        if any(_is_in(each, keys) for (each,) in iter(db.fetchone, None)):
            return True
    return False


def _loosely(keys: Collection[str]) -> str:
    """A pattern for each key's words or digits, whatever spacing or escapes are between them."""
    return "|".join(
        r"\D{0,3}".join(key) if key.isdigit() else ".{0,8}".join(re.findall(r"[^\W_]+", key)) for key in keys
    )


def _is_in(text: str, keys: Set[str]) -> bool:
    return not keys.isdisjoint(text_keys(text).split(SEPARATOR))
