"""MySQL, SQLite and any other database that SQLAlchemy has a dialect for. Their values are read as text."""

import json
from collections.abc import Iterator
from datetime import datetime
from decimal import Decimal
from typing import Any

import pyarrow as pa
import sqlalchemy as sa
from sqlglot.dialects import Dialect

from nexus_assets.stores.connection import BATCH_ROWS, Connection

_MYSQL_TIMESTAMP, _MYSQL_BIT = 7, 16


class Alchemy(Connection):
    def __init__(self, url: sa.URL) -> None:
        engine = sa.create_engine(url, poolclass=sa.NullPool, hide_parameters=True)
        self.errors = (sa.exc.SQLAlchemyError, engine.dialect.loaded_dbapi.Error, OSError)
        name = {"mssql": "tsql", "mariadb": "mysql"}.get(engine.name, engine.name)
        self.dialect = name if Dialect.get(name) else ""
        self._connection = engine.connect()
        if self.dialect == "sqlite":
            # Python's driver would begin only at the first change of a row, after tables have been altered.
            self.execute("pragma secure_delete = on")
            self.execute("begin")

    def execute(self, statement: str) -> None:
        self._connection.exec_driver_sql(statement, execution_options={"no_parameters": True})

    def read(self, select: str) -> pa.RecordBatchReader:
        result = self._connection.exec_driver_sql(
            select, execution_options={"no_parameters": True, "stream_results": True}
        )
        codes = [column[1] for column in result.cursor.description]
        schema = pa.schema([(name, pa.string()) for name in list(result.keys())])

        def batches() -> Iterator[pa.RecordBatch]:
            for rows in result.partitions(BATCH_ROWS):
                columns = zip(zip(*rows, strict=True), codes, strict=True)
                yield pa.record_batch([self._texts(values, code) for values, code in columns], schema=schema)

        return pa.RecordBatchReader.from_batches(schema, batches())

    def append(self, schema: str | None, table: str, rows: pa.RecordBatchReader) -> int:
        count = 0
        for batch in filter(len, rows):
            # Most traits are empty in most rows, and each cell that is sent costs time in Python.
            names = [name for name in batch.schema.names if batch[name].null_count < len(batch)]
            columns: list[sa.ColumnClause[Any]] = [sa.column(sa.quoted_name(name, True)) for name in names]
            insert = sa.table(sa.quoted_name(table, True), *columns, schema=schema).insert()
            self._connection.execute(insert, batch.select(names).to_pylist())
            count += len(batch)
        return count

    def tables(self, schema: str | None) -> list[str]:
        inspector = sa.inspect(self._connection)
        if schema and not inspector.has_schema(schema):
            return []
        return sorted([*inspector.get_table_names(schema), *inspector.get_view_names(schema)])

    def commit(self) -> None:
        self._connection.commit()

    def close(self) -> None:
        self._connection.close()

    def _texts(self, values: tuple[Any, ...], type_code: object) -> list[str | None]:
        return [value if value is None or type(value) is str else _text(value) for value in values]


class MySql(Alchemy):
    def __init__(self, url: sa.URL, is_read_only: bool) -> None:
        super().__init__(url.set(drivername="mysql+pymysql", query={"charset": "utf8mb4", **url.query}))
        self.execute("set time_zone = '+00:00'")
        self.execute(f"start transaction read {'only' if is_read_only else 'write'}")

    def digest(self, select: str) -> tuple[int, int]:
        cells = ", ".join(f"quote(cast({self.quote(name)} as binary))" for name in self.columns(select))
        hashed = f"cast(conv(left(md5(concat({cells})), 16), 16, 10) as unsigned)"
        [(count, total)] = self.rows(f"select count(*), coalesce(sum({hashed}), 0) as total from ({select}) as given")
        return int(count), int(total)

    def _texts(self, values: tuple[Any, ...], type_code: object) -> list[str | None]:
        if type_code == _MYSQL_BIT:
            values = tuple(value and int.from_bytes(value) for value in values)
        texts = super()._texts(values, type_code)
        # A TIMESTAMP is an instant, unlike a DATETIME, so the source's time zone must not apply to it.
        return [text and f"{text}+00" for text in texts] if type_code == _MYSQL_TIMESTAMP else texts


def _text(value: Any) -> str:
    """A value as it is spelled when a typed file holds it."""
    match value:
        case bool() | list() | dict():
            return json.dumps(value, default=str, ensure_ascii=False)
        case float() | Decimal() if abs(float(value)) < 1e38 and value == int(value):
            return str(int(value))
        case Decimal():
            return f"{value:f}"
        case datetime() if value.microsecond and not value.tzinfo:
            return str(value).rstrip("0")
        case bytes():
            return value.decode() if value.isascii() and value.decode().isprintable() else value.hex()
        case _:
            return str(value)
