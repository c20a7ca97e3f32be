"""Open the source tables that a SQL file or a dbt model gives."""

import re
from collections.abc import Sequence

import duckdb
from duckdb import DuckDBPyConnection

from nexus_assets.config.project import Project
from nexus_assets.errors import NexusError
from nexus_assets.quoting import literals, quote
from nexus_assets.sources.feeds import Input
from nexus_assets.sources.formats.batches import Batch, File, FileOptions
from nexus_assets.sources.formats.files import cause_of, format_of, open_files, stage_text
from nexus_assets.sources.formats.parquet import open_parquet, typed_batch
from nexus_assets.sources.mapping.expressions import without_semicolon
from nexus_assets.sources.places import fetch
from nexus_assets.sources.places.entry import Entry
from nexus_assets.sources.scratch import new_table

_PREFIX = "case kind when 'event' then 'evt' else id_prefix(kind) end"
CREATE_NEXUS_ID = f"""
    create temp macro if not exists create_nexus_id
    (kind, parts varchar[]) as
        {_PREFIX} || '_' || md5(array_to_string(list_transform(parts, lambda part: coalesce(part, '')), '-')),
    (kind, parts) as {_PREFIX} || '_' || md5(cast(parts as varchar))"""


def open_sql(db: DuckDBPyConnection, project: Project, table_input: Input, file: File) -> Batch:
    """Runs the file's SELECT, once, over the source's `raw` aliases."""
    text = file.text(None)
    try:
        select = _only_select(db, file, text)
        aliases = ", ".join(
            f"{quote(alias)} as not materialized ({_raw(db, project, entries, table_input.feed.source.encoding)})"
            for alias, entries in table_input.raw.items()
            if re.search(rf"(?<!\w){re.escape(alias)}(?!\w)", select, re.IGNORECASE)
        )
        db.execute(CREATE_NEXUS_ID)
        table = new_table(db, f"{'with' if aliases else ''} {aliases} select * from (\n{select}\n)")
    except duckdb.Error as error:
        raise NexusError("{}", place=file.name, values=[cause_of(error)]) from None
    return typed_batch(db, [file], table, str(file.key))


def open_dbt(db: DuckDBPyConnection, file: File) -> Batch:
    """The table or view that dbt has built for the model."""
    try:
        return typed_batch(db, [file], f"main.{quote(file.name)}", str(file.key))
    except duckdb.CatalogException:
        raise NexusError("dbt built no table of that name in the schema main", place=f"dbt model {file.name}") from None


def _only_select(db: DuckDBPyConnection, file: File, text: str) -> str:
    if [statement.type for statement in db.extract_statements(text)] != [duckdb.StatementType.SELECT]:
        raise NexusError("must hold one SELECT and nothing else", place=file.name)
    return without_semicolon(text)


def _raw(db: DuckDBPyConnection, project: Project, entries: Sequence[Entry], encoding: str | None) -> str:
    """Parquet keeps its types; other formats are text."""
    files = [fetch(db, project, key, entry) for key, entry in enumerate(entries)]
    options = FileOptions(encoding=encoding)

    def file_name(key: str) -> str:
        return f"[{literals(file.path.name for file in files)}][{key} + 1] as _file"

    if all(format_of(file) == "parquet" for file in files):
        batches = open_parquet(db, files, options)
        return " union all by name ".join(f"select *, {file_name(each.key)} from {each.relation}" for each in batches)
    text = stage_text(db, open_files(db, files, options))
    return f"select * exclude (_input_key), {file_name('_input_key')} from {text.table}"
