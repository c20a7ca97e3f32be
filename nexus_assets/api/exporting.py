"""Write result tables to files."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, get_args

import duckdb

from nexus_assets.config.project import Project
from nexus_assets.errors import NexusError, suggestion
from nexus_assets.quoting import literal, literals, quote
from nexus_assets.sources.feeds import watched_files
from nexus_assets.sources.privacy import audience
from nexus_assets.sources.shapes import TYPE_COLUMNS

Format = Literal["parquet", "csv"]

DEFAULT_TABLES = (
    "entities",
    "relationships",
    "entity_identifiers_to_entity_id",
    "entity_id_aliases",
    "resolved_entity_traits",
    "computed_traits",
    "events",
    "entity_participants",
    "states",
    "entity_states",
    "attribution_results",
    "identity_conflicts",
    "rejected_rows",
    "resolution_log",
)
_OPTIONS = {"parquet": "format parquet, compression zstd", "csv": "format csv, header"}
_FREE_TEXT = ("event_description", "properties")
# What a spreadsheet runs, which a plain negative number is not.
_FORMULA = r"^([\t\r]|\s*[=+@]|\s*-)"
_NEGATIVE_NUMBER = r"-[0-9]+(\.[0-9]+)?"

Columns = Mapping[str, str]


def export(
    db: duckdb.DuckDBPyConnection,
    project: Project,
    folder: Path,
    file_format: Format,
    entity_types: Sequence[str],
    tables: Sequence[str],
    verbatim: bool,
) -> dict[Path, int]:
    """Each file written, with its row count. No file is put in place until all are whole."""
    if file_format not in get_args(Format):
        raise NexusError(f"The format is parquet or csv, not {file_format!r}.")
    known = result_tables(db)
    selects = {
        folder / f"{name}.{file_format}": select_table(known, project, name, entity_types)
        for name in tables or DEFAULT_TABLES
    }
    _refuse_sources(db, project, selects)
    if entity_types:
        _refuse_leftovers(folder, known, selects)
    counts = {}
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".export-", dir=folder) as name:
            staging = Path(name)
            db.execute(f"set temp_directory = {literal(str(staging / 'spill'))}; set preserve_insertion_order = false")
            for path, select in selects.items():
                rows = _as_text(db, select, known[path.stem]) if file_format == "csv" and not verbatim else select
                copy = f"copy ({rows}) to {literal(str(staging.resolve() / path.name))} ({_OPTIONS[file_format]})"
                [(counts[path],)] = db.execute(copy).fetchall()
            readers = audience(project)
            for path in selects:
                readers.restrict(staging / path.name)
                (staging / path.name).replace(path)
    except (OSError, duckdb.Error) as error:
        raise NexusError(f"Cannot export to {folder}: {error}") from None
    return counts


def result_tables(db: duckdb.DuckDBPyConnection) -> dict[str, dict[str, str]]:
    """Each result table's columns and their types."""
    rows = db.execute("""
        select table_name, column_name, data_type from information_schema.columns
        where table_catalog = current_database() and table_schema = 'main'
        order by table_name, ordinal_position
    """).fetchall()
    tables: dict[str, dict[str, str]] = {}
    for table, column, kind in rows:
        tables.setdefault(table, {})[column] = kind
    return tables


def select_table(known: Mapping[str, Columns], project: Project, name: str, entity_types: Sequence[str]) -> str:
    """A query for a result table, or for the part of it that tells of some entity types and of no other."""
    if name not in known:
        raise NexusError(f"There is no result table {name!r}.{suggestion(name, known)}")
    configured = project.settings.entity_types
    for entity_type in entity_types:
        if entity_type not in configured:
            raise NexusError(f"There is no entity type {entity_type!r}.{suggestion(entity_type, configured)}")
    table = f"main.{quote(name)}"
    if not entity_types:
        return f"select * from {table}"
    chosen = f"({literals(entity_types)})"
    if type_columns := [column for column in TYPE_COLUMNS if column in known[name]]:
        return f"select * from {table} where " + " and ".join(f"{column} in {chosen}" for column in type_columns)
    if "entity_id" in known[name]:
        ids = f"select entity_id from work.live_entities where entity_type in {chosen}"
        return f"select * from {table} where entity_id in ({ids})"
    if name.removeprefix("nexus_") in ("events", "touchpoints"):
        return _select_events(table, known[name], chosen)
    raise NexusError(f"{name!r} has no entity_type or entity_id, so it cannot be limited to some entity types.")


def _select_events(table: str, columns: Columns, chosen: str) -> str:
    """The events that these types took part in, without the free text of those that another type took part in too."""
    cells = [f"case when is_own then {name} end as {name}" if name in _FREE_TEXT else name for name in columns]
    return f"""
        select {", ".join(cells)} from {table}
        inner join (
            select event_id, bool_and(entity_type in {chosen}) as is_own
            from work.participations inner join work.live_entities using (entity_key)
            group by event_id having bool_or(entity_type in {chosen})
        ) using (event_id)
    """


def _as_text(db: duckdb.DuckDBPyConnection, select: str, columns: Columns) -> str:
    """The same query with an apostrophe before each value and header that a spreadsheet would run."""
    [headers] = db.execute(f"select {', '.join(_defused(literal(name)) for name in columns)}").fetchall()
    cells = [
        f"{_defused(f'{quote(name)}::varchar') if kind.startswith(('VARCHAR', 'ENUM', 'BLOB')) else quote(name)} "
        f"as {quote(header)}"
        for (name, kind), header in zip(columns.items(), headers, strict=True)
    ]
    return f"select {', '.join(cells)} from ({select})"


def _defused(text: str) -> str:
    runs = f"regexp_matches({text}, '{_FORMULA}') and not regexp_full_match({text}, '{_NEGATIVE_NUMBER}')"
    return f"case when {runs} then '''' || {text} else {text} end"


def _refuse_sources(db: duckdb.DuckDBPyConnection, project: Project, targets: Collection[Path]) -> None:
    read = [path for (path,) in db.execute("select path from work.inputs where path is not null").fetchall()]
    # The last run's inputs leave out the raw files behind SQL tables, and files that have arrived since.
    sources = {(project.root / path).resolve() for path in (*read, *watched_files(project))}
    for target in targets:
        if target.resolve() in sources:
            raise NexusError(f"{target} is a source file of this project. Export to another folder.")
        if target.is_dir():
            raise NexusError(f"{target} is a folder. Export to another place.")


def _refuse_leftovers(folder: Path, tables: Collection[str], targets: Collection[Path]) -> None:
    for path in (folder / f"{name}.{suffix}" for name in tables for suffix in _OPTIONS):
        if path not in targets and path.exists():
            raise NexusError(
                f"{path} is from another export and may hold other entity types. Remove it, or use another folder."
            )
