"""A table or a query in a database."""

from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
from sqlglot import TokenType, exp, tokenize
from sqlglot.errors import SqlglotError

from nexus_assets.config.databases import DatabaseRows
from nexus_assets.config.project import Project
from nexus_assets.connecting import open_duckdb
from nexus_assets.errors import NexusError, suggestion
from nexus_assets.fingerprints import fingerprint
from nexus_assets.quoting import literal, quote
from nexus_assets.sources.formats.batches import fold, paths_sql
from nexus_assets.sources.places import copies
from nexus_assets.sources.places.entry import Entry
from nexus_assets.stores.connection import Connection
from nexus_assets.stores.databases import connect, database_id

_BYTES_PER_CELL = 10


def find_rows(project: Project, rows: DatabaseRows) -> Entry:
    """Its version is a digest of all its rows or, with a key and a cursor, of those two and the newest rows."""
    with connect(project, rows.database) as connection:
        select = _select(connection, rows)
        columns = connection.columns(select)
        if tracked := _tracked(rows, columns):
            cursor = connection.quote(tracked[-1])
            # A row can change twice within one tick of its cursor.
            is_newest = f"{cursor} is null or {cursor} = (select max({cursor}) from ({select}) as again)"
            selects = [_only(connection, select, tracked), f"select * from ({select}) as given where {is_newest}"]
        else:
            selects = [select]
        digests = [connection.digest(each) for each in selects]
    version = fingerprint(database_id(project, rows.database), columns, digests)
    return Entry("database", rows.name, version, digests[0][0] * len(columns) * _BYTES_PER_CELL, rows)


def copy_rows(project: Project, rows: DatabaseRows, target: Path) -> None:
    """Writes the rows as one Parquet file. With a key and a cursor, the unchanged ones come from the last copy."""
    with connect(project, rows.database) as connection:
        select, server = _select(connection, rows), database_id(project, rows.database)
        tracked = _tracked(rows, connection.columns(select))
        last = copies.last_copy(project, rows, server) if tracked else None
        if not (last and _update(connection, select, tracked, last, target)):
            _write(connection.read(select), target)
    if tracked:
        copies.offer_copy(project, rows, server, target)


def _select(connection: Connection, rows: DatabaseRows) -> str:
    try:
        if rows.query:
            tokens = tokenize(rows.query, connection.dialect)
            ends = [token.start for token in tokens if token.token_type == TokenType.SEMICOLON]
            return rows.query[: min(ends, default=None)] + "\n"
        table = exp.to_table(rows.table or "", dialect=connection.dialect)
    except SqlglotError as error:
        raise NexusError(f"not valid SQL ({str(error).splitlines()[0]})", place=rows.name) from None
    known = [] if table.catalog else connection.tables(table.db or None)
    if table.name in known:
        # So that `User` and `order` need no quotes. Any other name is left to the database's own rules.
        return f"select * from {connection.quote(table.db, table.name)}"
    if known and table.db and table.name.lower() not in map(str.lower, known):
        raise NexusError(f"there is no such table.{suggestion(table.name, known)}", place=rows.name)
    return f"select * from {table.sql(connection.dialect)}"


def _tracked(rows: DatabaseRows, columns: list[str]) -> list[str]:
    """The key's columns and then the cursor, as the database spells them. Empty unless both are set."""
    spellings = {fold(name): name for name in columns} | {name: name for name in columns}
    found = []
    for name in (*rows.key, *filter(None, [rows.cursor])):
        if not (column := spellings.get(name) or spellings.get(fold(name))):
            raise NexusError(f"no column {name!r} for key or cursor.{suggestion(name, columns)}", place=rows.name)
        found.append(column)
    return found if rows.key and rows.cursor else []


def _only(connection: Connection, select: str, columns: list[str]) -> str:
    return f"select {', '.join(map(connection.quote, dict.fromkeys(columns)))} from ({select}) as given"


def _update(connection: Connection, select: str, tracked: list[str], last: Path, target: Path) -> bool:
    """Joins the last copy's unchanged rows to freshly fetched ones. False if that would not give every row once."""
    listing, fetched = target.with_name(".listing"), target.with_name(".fetched")
    key, cursor = ", ".join(map(quote, tracked[:-1])), quote(tracked[-1])
    both = ", ".join(map(quote, dict.fromkeys(tracked)))
    # Some drivers give numbers as text.
    order = f"(try_cast({cursor}::varchar as double), {cursor})"
    _write(connection.read(_only(connection, select, tracked)), listing)
    with open_duckdb(temp_directory=str(target.with_name(".spill"))) as db:
        try:
            _view(db, "listing", listing)
            _view(db, "last_copy", last)
            db.execute(f"""
                create view unchanged as from last_copy semi join listing using ({both})
                where {cursor} != (select arg_max({cursor}, {order}) from last_copy)""")
            [(since,)] = db.execute(f"""
                select arg_min({cursor}, {order})::varchar from listing anti join unchanged using ({key})""").fetchall()
            column = connection.quote(tracked[-1])
            is_changed = f"{column} >= {connection.literal(since.removesuffix('+00'))}" if since else "1 = 0"
            _write(
                connection.read(f"select * from ({select}) as given where {is_changed} or {column} is null"), fetched
            )
            if pq.read_schema(fetched).names != pq.read_schema(last).names:
                return False
            _view(db, "fetched", fetched)
            if db.sql("from fetched").types != db.sql("from last_copy").types:
                return False
            rows = f"from fetched union all from unchanged anti join fetched using ({key})"
            [(count,)] = db.execute(f"copy ({rows}) to {literal(str(target))} (format parquet)").fetchall()
            _view(db, "result", target)
            lost = f"select count(*) from listing anti join result using ({key})"
            totals = f"select count(*), count(distinct ({key})), ({lost}) from listing"
            return db.execute(totals).fetchall() == [(count, count, 0)]
        except duckdb.Error:
            # The last copy is damaged, or its columns have changed.
            return False


def _view(db: duckdb.DuckDBPyConnection, name: str, path: Path) -> None:
    db.execute(f"create view {name} as from read_parquet({paths_sql([path])})")


def _write(rows: pa.RecordBatchReader, target: Path) -> None:
    with pq.ParquetWriter(target, rows.schema, use_dictionary=False) as writer:
        for batch in rows:
            writer.write_batch(batch)
