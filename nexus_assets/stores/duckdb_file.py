"""A DuckDB file other than the warehouse."""

from pathlib import Path

import duckdb
import pyarrow as pa

from nexus_assets.connecting import open_duckdb
from nexus_assets.quoting import literal, quote
from nexus_assets.stores.connection import BATCH_ROWS, Connection

_NOT_IN_PARQUET = ("interval", "union", "bit", "bignum", "hugeint", "uhugeint", "time with time zone")


class DuckFile(Connection):
    dialect = "duckdb"
    errors = (duckdb.Error, pa.ArrowException, OSError)

    def __init__(self, path: Path, is_read_only: bool) -> None:
        self._db = open_duckdb()
        self.execute(f"attach {literal(str(path))} as store (read_only {is_read_only}); use store; begin")

    def execute(self, statement: str) -> None:
        self._db.execute(statement)

    def read(self, select: str) -> pa.RecordBatchReader:
        given = self._db.sql(select)
        cells = [
            f"{quote(name)}{'::varchar' * (kind.id in _NOT_IN_PARQUET)} as {quote(name)}"
            for name, kind in zip(given.columns, given.types, strict=True)
        ]
        return given.project(", ".join(cells)).to_arrow_reader(BATCH_ROWS)

    def append(self, schema: str | None, table: str, rows: pa.RecordBatchReader) -> int:
        count = 0
        for batch in rows:
            self._db.register("appended_rows", batch)
            self.execute(f"insert into {self.quote('store', schema or 'main', table)} by name from appended_rows")
            count += len(batch)
        return count

    def tables(self, schema: str | None) -> list[str]:
        rows = self.rows(f"""
            select table_name from information_schema.tables
            where table_catalog = 'store' and table_schema = {literal(schema or "main")} order by 1""")
        return [str(name) for (name,) in rows]

    def commit(self) -> None:
        # Until a checkpoint, the file itself still holds the deleted rows.
        self.execute("commit; checkpoint")

    def close(self) -> None:
        self._db.close()
