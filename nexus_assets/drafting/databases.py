"""Offer a database's tables for drafting, and keep its password out of `nexus.yaml`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from duckdb import DuckDBPyConnection
from sqlglot import exp

from nexus_assets.config.databases import DELIVERED_ROW_DIGEST, DELIVERY_REGISTER, DatabaseRows
from nexus_assets.config.project import Project
from nexus_assets.config.settings import Settings
from nexus_assets.drafting.exports import LOADERS_OWN, Exports, Table
from nexus_assets.drafting.headers import words_of
from nexus_assets.drafting.samples import take_sample
from nexus_assets.errors import NexusError
from nexus_assets.sources.formats.batches import FileOptions
from nexus_assets.sources.formats.files import open_files, stage_text
from nexus_assets.sources.places import fetch
from nexus_assets.sources.places.entry import Entry
from nexus_assets.stores.connection import Connection
from nexus_assets.stores.databases import connect, database_file, database_url

SAMPLE_ROWS = 5_000


@dataclass(frozen=True)
class Database:
    """A database as a new project will name it."""

    name: str
    setting: str
    """Its entry under `databases`."""
    variable: str = ""
    """The line of `.env` that the entry needs, if any."""


def add_tables(db: DuckDBPyConnection, url: str, exports: Exports) -> Database:
    """Adds the first rows of each table and view to `exports`."""
    if re.match(r"(s3a?|gs|abfss?|https?)://", url):
        raise NexusError("That URL is not a database's. To draft from files in a store, download some first.")
    database = _named(url)
    project = _project(database.name, url)
    with connect(project, database.name) as connection:
        found = list(_tables(connection))
        dialect = connection.dialect
    if not found:
        raise NexusError("it has no tables that this user can see", place=f"database {database.name}")
    for schema, name in found:
        table = exp.table_(name, schema)
        location = DatabaseRows(database=database.name, table=table.sql(dialect))
        query = exp.select("*").from_(table).limit(SAMPLE_ROWS).sql(dialect, identify=True)
        first_rows = Entry("database", location.name, None, 0, DatabaseRows(database=database.name, query=query))
        try:
            text = stage_text(db, open_files(db, [fetch(db, project, 0, first_rows)], FileOptions()))
        except NexusError as error:
            exports.passed_over.append(f"Passed over {location.table}: {error}")
            continue
        if DELIVERED_ROW_DIGEST not in text.columns:
            sample = take_sample(db, text.table, text.columns, " ".join(words_of(name)), location.name)
            exports.tables.append(
                Table(sample, f"{database.name}.{schema}", location.model_dump(exclude_defaults=True))
            )
    return database


def _project(name: str, url: str) -> Project:
    return Project(Path.cwd(), Settings(databases={name: url}))


def _named(url: str) -> Database:
    project = _project("given", url)
    parsed, file = database_url(project, "given"), database_file(project, "given")
    name = re.sub(r"^[^a-z]+", "", "_".join(re.findall("[a-z0-9]+", Path(parsed.database or "").stem.lower()))) or "app"
    if file:
        return Database(name, f"{parsed.drivername}:///{file.resolve()}")
    variable = f"{name.upper()}_DATABASE_URL"
    return Database(name, f"${{{variable}}}", f"{variable}={parsed.render_as_string(hide_password=False)}\n")


def _tables(connection: Connection) -> Iterator[tuple[str | None, str]]:
    """A loader such as Fivetran lands each system in a schema of its own."""
    schemas: list[str | None] = [None]
    if connection.dialect in ("postgres", "duckdb"):
        schemas = [
            str(name)
            for (name,) in connection.rows("""
                select distinct table_schema::text from information_schema.tables
                where table_schema not in ('pg_catalog', 'information_schema') order by 1""")
        ]
    for schema in schemas:
        names = connection.tables(schema)
        yield from ((schema, name) for name in names if name != DELIVERY_REGISTER and not LOADERS_OWN.search(name))
