"""PostgreSQL through ADBC, which moves Arrow batches with COPY."""

from types import ModuleType

import pyarrow as pa
from sqlalchemy import URL

from nexus_assets.stores.connection import Connection

_DEFAULTS = {"connect_timeout": "10", "keepalives_idle": "30", "application_name": "nexus"}
# ADBC gives other types in their binary form, or in one that Parquet lacks.
_PLAIN_TYPES = frozenset({"bool", "int2", "int4", "int8", "float4", "float8", "text", "varchar", "bytea"})
_TIME_TYPES = frozenset({"date", "timestamp", "timestamptz"})


class Postgres(Connection):
    dialect = "postgres"

    def __init__(self, adbc: ModuleType, url: URL, is_read_only: bool) -> None:
        self.errors = (adbc.Error, pa.ArrowException, OSError)
        url = url.set(drivername="postgresql", query={**_DEFAULTS, **url.query})
        # libpq does not read `+` as a space.
        address, _, options = url.render_as_string(hide_password=False).partition("?")
        self._connection = adbc.connect(f"{address.replace(' ', '%20')}?{options.replace('+', '%20')}")
        self._cursor = self._connection.cursor()
        self.execute("set local timezone = 'UTC'")
        if is_read_only:
            self.execute("set transaction isolation level repeatable read, read only")

    def execute(self, statement: str) -> None:
        self._cursor.execute(statement)

    def read(self, select: str) -> pa.RecordBatchReader:
        schema = self._cursor.adbc_execute_schema(select)
        cells = ", ".join(f"{self._cell(field)} as {self.quote(field.name)}" for field in schema)
        return self._cursor.execute(f"select {cells} from ({select}) as given").fetch_record_batch()

    def append(self, schema: str | None, table: str, rows: pa.RecordBatchReader) -> int:
        return int(self._cursor.adbc_ingest(table, rows, mode="append", db_schema_name=schema))

    def tables(self, schema: str | None) -> list[str]:
        rows = self.rows(f"""
            select relname from pg_class inner join pg_namespace on pg_namespace.oid = relnamespace
            where nspname = {self.literal(schema) if schema else "current_schema()"}
                and relkind in ('r', 'p', 'v', 'm', 'f') and not relispartition order by 1""")
        return [str(name) for (name,) in rows]

    def digest(self, select: str) -> tuple[int, int]:
        hashed = "coalesce(sum(hashtextextended(row(given.*)::text, 0)), 0)"
        [(count, total)] = self.rows(f"select count(*), {hashed} as total from ({select}) as given")
        return int(count), int(total)

    def commit(self) -> None:
        self._connection.commit()

    def close(self) -> None:
        self._cursor.close()
        self._connection.close()

    def _cell(self, field: pa.Field) -> str:
        name, kind = self.quote(field.name), (field.metadata or {}).get(b"POSTGRESQL:type", b"").decode()
        if kind in _PLAIN_TYPES:
            return name
        if kind in _TIME_TYPES:
            return f"case when isfinite({name}) then {name} end"
        if kind == "numeric":
            # As in a typed file, the id 42.00 is `42`.
            return f"(case when {name} = trunc({name}) then trunc({name}) else {name} end)::text"
        if pa.types.is_list(field.type):
            return f"{name}::text[]"
        # The driver does not know which of the user's own types are arrays.
        return f"to_json({name}) #>> '{{}}'" if kind.startswith("unnamed") else f"{name}::text"
