"""Carry a warehouse from one engine or folder to another, and its ids with it."""

import re
import shutil
from pathlib import Path

import duckdb

from nexus_assets.config.project import Project
from nexus_assets.engines.describing import describe
from nexus_assets.engines.duckdb.labels import plain_type
from nexus_assets.engines.protocol import STORE_POINTER, Engine
from nexus_assets.engines.spark.datatypes import select_outward
from nexus_assets.engines.spark.results import StorePointer, find_store, read_pointer, select_table
from nexus_assets.engines.spark.store import Table, Version, has_version, latest_version, new_folder, store_of
from nexus_assets.engines.spark.syntax import table_name
from nexus_assets.quoting import literal, quote

_VIEW = re.compile(r"""CREATE VIEW (?:"[^"]*"|[^\s"])+ (?P<columns>\(.*?\) )?AS (?P<select>.*);""", re.DOTALL)


def take_over(project: Project, db: duckdb.DuckDBPyConnection | None) -> tuple[Version, Path]:
    """The latest results as a version in the project's store, and the store that they came from.

    Whatever `nexus.duckdb` holds comes along: all the results after a move from DuckDB, and users' own tables.
    """
    store, pointer = store_of(project), read_pointer(db) if db else None
    origin = find_store(project, pointer) if pointer else store
    version = latest_version(origin) if pointer or (db is None and has_version(store)) else Version()
    if origin != store:
        for table in version.tables.values():
            shutil.copytree(origin / table.folder, store / table.folder, dirs_exist_ok=True)
    if db is not None:
        _take_tables(db, store, version)
        if not pointer or pointer.version_id == version.id:
            _take_views(db, version)
    return version, origin


def bring_back(project: Project, engine: Engine) -> Path:
    """Turn a draft's views over Parquet into tables. Gives the store, which is not needed once that is published."""
    store = find_store(project, StorePointer(*engine.rows(f"select * from {STORE_POINTER}")[0]))
    version = latest_version(store)
    engine.drop(STORE_POINTER)
    for name, table in version.tables.items():
        if name not in version.views:
            engine.create_table(".".join(map(quote, name.split(".", 1))), select_table(store, table))
    return store


def _take_tables(db: duckdb.DuckDBPyConnection, store: Path, version: Version) -> None:
    for schema, table in db.execute("select schema_name, table_name from duckdb_tables()").fetchall():
        if (name := table_name(f"{schema}.{table}")) != STORE_POINTER:
            source = f"{quote(schema)}.{quote(table)}"
            columns = {column: plain_type(kind) for column, kind in describe(db, source).items()}
            version.tables[name] = Table(new_folder(name), columns)
            folder = literal(str(store / version.tables[name].folder))
            db.execute(
                f"copy (select {select_outward(columns)} from {source}) to {folder} "
                "(format parquet, file_size_bytes '256MB')"
            )


def _take_views(db: duckdb.DuckDBPyConnection, version: Version) -> None:
    views = db.execute("select schema_name, view_name, sql from duckdb_views() where not internal").fetchall()
    for schema, view, sql in views:
        name = table_name(f"{schema}.{view}")
        if name not in version.tables and name not in version.views and (parts := _VIEW.match(sql)):
            version.views[name] = f"select * from ({parts['select']}) as kept {parts['columns'] or ''}"
