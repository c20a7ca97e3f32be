"""Deliver to a database: each row carries a digest of its values, and only rows whose digests differ are written."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa
from duckdb import DuckDBPyConnection

from nexus_assets.config.databases import DELIVERED_ROW_DIGEST as DIGEST
from nexus_assets.config.databases import DELIVERY_REGISTER as REGISTER
from nexus_assets.config.databases import Destination
from nexus_assets.config.project import Project
from nexus_assets.delivery.columns import Column, column_for
from nexus_assets.delivery.tables import Delivered, ResultTable
from nexus_assets.errors import NexusError
from nexus_assets.quoting import quote
from nexus_assets.sources.privacy import audience
from nexus_assets.stores.connection import BATCH_ROWS, Connection
from nexus_assets.stores.databases import connect, database_file

_REGISTER_COLUMNS = ["table_name", "destination", "column_types"]
_DELETED_AT_ONCE = 40_000


def deliver_rows(
    db: DuckDBPyConnection, project: Project, destination: Destination, tables: Sequence[ResultTable]
) -> list[Delivered]:
    assert destination.database
    file = database_file(project, destination.database)
    new_file = file if file and not file.exists() else None
    with connect(project, destination.database, is_read_only=False) as connection:
        if new_file:
            audience(project).restrict(new_file)
        name = None if connection.dialect == "sqlite" else destination.schema_name
        schema = _Schema(connection, name, destination.name)
        made = schema.own_tables([table.name for table in tables])
        columns = {
            table.name: [column_for(name, kind, connection.dialect) for name, kind in table.columns.items()]
            for table in tables
        }
        # MySQL commits whenever a table is made or altered, so all of that comes before any row is changed.
        for table in tables:
            schema.create_or_alter(table.name, columns[table.name], made.get(table.name))
        delivered = [schema.sync(db, table, columns[table.name]) for table in tables]
        # No erasure would reach the rows of a table that is no longer delivered.
        delivered += [schema.empty(name) for name in made if name not in columns]
        connection.commit()
    return delivered


@dataclass(frozen=True)
class _Schema:
    connection: Connection
    name: str | None
    destination: str

    def own_tables(self, wanted: Sequence[str]) -> dict[str, dict[str, str]]:
        """The tables that this destination has made, with their columns' types. Refuses to take over any other."""
        present = self.connection.tables(self.name)
        listed = {}
        if REGISTER in present:
            if self._columns(REGISTER) != _REGISTER_COLUMNS:
                raise self._not_ours(REGISTER)
            rows = self.connection.rows(f"select * from {self._quote(REGISTER)}")
            listed = {table: (owner, json.loads(types)) for table, owner, types in rows}
        own = {
            table: types
            for table, (owner, types) in listed.items()
            if owner == self.destination and table in present and DIGEST in self._columns(table)
        }
        for table in (table for table in wanted if table in present and table not in own):
            if (owner := listed.get(table, [self.destination])[0]) != self.destination:
                cause = f"the table {table} belongs to a destination named {owner}. Use that name, or another schema."
                raise NexusError(cause)
            raise self._not_ours(table)
        if REGISTER not in present:
            self._create_register()
        return own

    def create_or_alter(self, table: str, columns: Sequence[Column], known: dict[str, str] | None) -> None:
        """Creates the table, or adds the columns that it lacks. A column that the results have lost stays, empty."""
        types, quoted = {column.name: column.type for column in columns}, self._quote(table)
        declarations = {name: f"{self.connection.quote(name)} {kind}" for name, kind in types.items()}
        if known is None:
            self._register(table, types)
            digest = f"{self.connection.quote(DIGEST)} bigint not null"
            self.connection.execute(f"create table {quoted} ({', '.join(declarations.values())}, {digest})")
            return
        present = self._columns(table)
        outdated = [name for name in types if name not in present or known.get(name, types[name]) != types[name]]
        for name in outdated:
            if name in present:
                self.connection.execute(f"alter table {quoted} drop column {self.connection.quote(name)}")
            self.connection.execute(f"alter table {quoted} add column {declarations[name]}")
        if known.keys() & outdated:
            # A column has lost its values, so no row is what its digest says.
            self.connection.execute(f"update {quoted} set {self.connection.quote(DIGEST)} = 0")
        if known | types != known:
            self._register(table, known | types)

    def sync(self, db: DuckDBPyConnection, table: ResultTable, columns: Sequence[Column]) -> Delivered:
        """Deletes the rows that the results lack, and adds those that the destination lacks."""
        digest = self.connection.quote(DIGEST)
        held = self.connection.read(f"select {digest} from {self._quote(table.name)}").read_all()
        db.register("held_rows", held.cast(pa.schema([(DIGEST, pa.int64())])))
        rows = f"select *, {table.row_digest} as {DIGEST} from ({table.select})"
        removed = 0
        if len(held):
            rows, removed = self._remove_differing(db, table.name, rows)
        values = ", ".join(f"{column.value} as {quote(column.name)}" for column in columns)
        reader = db.sql(f"select {values}, {DIGEST} from ({rows})").to_arrow_reader(BATCH_ROWS)
        written = self.connection.append(self.name, table.name, reader)
        return Delivered(table.name, len(held) - removed + written, written, removed)

    def empty(self, table: str) -> Delivered:
        [(count,)] = self.connection.rows(f"select count(*) from {self._quote(table)}")
        self.connection.execute(f"delete from {self._quote(table)}")
        return Delivered(table, 0, 0, int(count))

    def _remove_differing(self, db: DuckDBPyConnection, table: str, rows: str) -> tuple[str, int]:
        """Gives a query for the rows to add, and how many were removed. A model may repeat a row, so copies count."""
        db.execute(f"create or replace temp table wanted_rows as {rows}")
        db.execute(f"""
            create or replace temp table differing as
            select {DIGEST}, sum(held) as held
            from (select {DIGEST}, 0 as held from wanted_rows union all select {DIGEST}, 1 from held_rows)
            group by all having 2 * sum(held) != count(*)""")
        gone = db.execute(f"select {DIGEST}, held from differing where held > 0").fetchall()
        for start in range(0, len(gone), _DELETED_AT_ONCE):
            digests = ", ".join(str(digest) for digest, _ in gone[start : start + _DELETED_AT_ONCE])
            column = self.connection.quote(DIGEST)
            self.connection.execute(f"delete from {self._quote(table)} where {column} in ({digests})")
        return f"from wanted_rows semi join differing using ({DIGEST})", sum(count for _, count in gone)

    def _create_register(self) -> None:
        if self.name:
            # Asking to create a schema takes a privilege, even if it exists.
            named = f"schema_name = {self.connection.literal(self.name)}"
            if not self.connection.rows(f"select schema_name from information_schema.schemata where {named}"):
                self.connection.execute(f"create schema {self.connection.quote(self.name)}")
        text = column_for("", "VARCHAR", self.connection.dialect).type
        columns = ", ".join(f"{self.connection.quote(name)} {text}" for name in _REGISTER_COLUMNS)
        self.connection.execute(f"create table {self._quote(REGISTER)} ({columns})")

    def _register(self, table: str, types: dict[str, str]) -> None:
        values = ", ".join(map(self.connection.literal, (table, self.destination, json.dumps(types))))
        named = f"{self.connection.quote('table_name')} = {self.connection.literal(table)}"
        self.connection.execute(f"delete from {self._quote(REGISTER)} where {named}")
        self.connection.execute(f"insert into {self._quote(REGISTER)} values ({values})")

    def _not_ours(self, table: str) -> NexusError:
        return NexusError(f"it has a table {table} that Nexus did not make. Rename that, or choose another schema.")

    def _columns(self, table: str) -> list[str]:
        return self.connection.columns(f"select * from {self._quote(table)}")

    def _quote(self, table: str) -> str:
        return self.connection.quote(self.name, table)
