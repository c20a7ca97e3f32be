"""Read Parquet results with DuckDB. On Spark, `nexus.duckdb` holds only views over them, and where they are."""

import glob
import weakref
from dataclasses import dataclass
from pathlib import Path

import duckdb

from nexus_assets.config.project import Project
from nexus_assets.connecting import FILE_OPTIONS, open_duckdb
from nexus_assets.engines.protocol import STORE_POINTER
from nexus_assets.engines.publishing import attach_read_only
from nexus_assets.engines.spark.datatypes import select_inward
from nexus_assets.engines.spark.store import Table, Version, has_version, latest_version, lease_latest, store_of
from nexus_assets.errors import NexusError
from nexus_assets.quoting import literal, literals, quote


@dataclass(frozen=True)
class StorePointer:
    """What a `nexus.duckdb` says about the Parquet behind it."""

    path: str
    """As `engine.path` had it."""
    store: str
    """As the views have it."""
    version_id: str


def read_pointer(db: duckdb.DuckDBPyConnection) -> StorePointer | None:
    """None if the file holds the results itself."""
    try:
        return StorePointer(*db.execute(f"select path, store, version_id from {STORE_POINTER}").fetchall()[0])
    except duckdb.CatalogException:
        return None


def find_store(project: Project, pointer: StorePointer | None) -> Path:
    """Where the latest results are, which is not where the next will go if `engine.path` has changed."""
    places = [(project.root / Path(pointer.path).expanduser()).resolve()] if pointer else []
    for store in (*places, store_of(project)):
        if has_version(store):
            return store
    raise NexusError(
        f"The results are missing from {(places or [store])[0]}. Put them back, or set engine.path to where they "
        f"are. To start again with new ids, delete {project.database}."
    )


def has_current_views(project: Project) -> bool:
    """Whether `nexus.duckdb` leads to the latest results, as it does not in a project that was moved."""
    if not project.database.exists():
        return False
    with attach_read_only(project.database) as db:
        pointer = read_pointer(db)
    if pointer is None:
        return False
    store = find_store(project, pointer)
    return (pointer.store, pointer.version_id) == (str(store), latest_version(store).id)


def open_store(project: Project, db: duckdb.DuckDBPyConnection | None) -> duckdb.DuckDBPyConnection:
    """A connection to the latest version, which is kept while the connection lives. It is `db` if that will do."""
    pointer = read_pointer(db) if db else None
    store = find_store(project, pointer)
    version, lease = lease_latest(store)
    if db is None or pointer is None or (pointer.store, pointer.version_id) != (str(store), version.id):
        if db is not None:
            db.close()
        db = open_duckdb()
        db.execute("attach ':memory:' as nexus; use nexus")
        _create_views(db, store, version)
    weakref.finalize(db, lease.close)
    return db


def write_views(file: Path, project: Project, version: Version) -> None:
    """A new database of views over a version."""
    store = store_of(project)
    with open_duckdb() as db:
        db.execute(f"attach {literal(str(file))} as nexus ({FILE_OPTIONS}); use nexus")
        _create_views(db, store, version)
        row = literals([project.settings.engine.path, str(store), version.id])
        db.execute(
            f"create table {declared(db, STORE_POINTER)} as from (values ({row})) as pointer (path, store, version_id)"
        )
        db.execute("checkpoint nexus")


def select_table(store: Path, table: Table) -> str:
    files = literal(f"{glob.escape(str(store / table.folder))}/*.parquet")
    return f"select {select_inward(table.columns)} from read_parquet({files}, hive_partitioning = false)"


def declared(db: duckdb.DuckDBPyConnection, name: str) -> str:
    """A name as SQL, with its schema created if need be."""
    schema, _, table = name.partition(".") if "." in name else ("main", "", name)
    db.execute(f"create schema if not exists {quote(schema)}")
    return f"{quote(schema)}.{quote(table)}"


def _create_views(db: duckdb.DuckDBPyConnection, store: Path, version: Version) -> None:
    for name, table in version.tables.items():
        db.execute(f"create view {declared(db, name)} as {select_table(store, table)}")
    waiting = {name: select for name, select in version.views.items() if name not in version.tables}
    while ready := [name for name, select in waiting.items() if _can_bind(db, select)]:
        for name in ready:
            db.execute(f"create view {declared(db, name)} as {waiting.pop(name)}")
    for name, select in waiting.items():
        db.execute(f"create view {declared(db, name)} with (defer_binding) as {select}")


def _can_bind(db: duckdb.DuckDBPyConnection, select: str) -> bool:
    try:
        db.sql(select)
    except (duckdb.CatalogException, duckdb.BinderException):
        return False
    return True
