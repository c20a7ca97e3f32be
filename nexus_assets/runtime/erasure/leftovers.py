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
    for name, table, columns in _tables(db, graph):
        holding = [column for column in columns if _holds(db, table, column, keys)]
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


def _tables(db: DuckDBPyConnection, graph: Graph) -> Iterator[tuple[str, str, list[str]]]:
    """Whatever stores rows: its name, the same as SQL, and the columns that can hold text."""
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
            texts = [column for column, sql_type in columns if not _NO_TEXT.fullmatch(sql_type)]
            yield name, f"{quote(schema)}.{quote(table)}", texts


def _holds(db: DuckDBPyConnection, table: str, column: str, keys: Set[str]) -> bool:
    """DuckDB finds the few texts that come close, and the rules that redact a text then judge them."""
    ordered, text = sorted(keys), f"cast({quote(column)} as varchar)"
    for start in range(0, len(ordered), _KEYS_PER_PATTERN):
        pattern = literal(_loosely(ordered[start : start + _KEYS_PER_PATTERN]))
        db.execute(f"select distinct {text} from {table} where regexp_matches({text}, {pattern}, 'is')")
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
