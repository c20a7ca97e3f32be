"""Read through a DuckDB connection: that of a draft, or one to the published results of either engine."""

import duckdb
import numpy as np

from nexus_assets.engines.describing import describe
from nexus_assets.engines.duckdb.labels import plain_type
from nexus_assets.engines.duckdb.repeats import repeats
from nexus_assets.engines.protocol import Row, select_repeats


class DuckReader:
    """See `Reader`."""

    def __init__(self, db: duckdb.DuckDBPyConnection) -> None:
        self.db = db

    def rows(self, select: str) -> list[Row]:
        return self.db.execute(select).fetchall()

    def columns(self, name: str) -> dict[str, str] | None:
        try:
            described = describe(self.db, f"select * from {name}")
        except duckdb.CatalogException:
            return None
        return {column: plain_type(kind) for column, kind in described.items()}

    def count_repeats(self, rows: str, key: str) -> tuple[int, int]:
        hashes = self._numbers(f"select hash({key}) from ({rows})")
        if not len(repeats(hashes)):
            return len(hashes), 0
        return len(hashes), self.rows(f"select count(*) from ({select_repeats(rows, key)})")[0][0]

    def _numbers(self, select: str) -> np.ndarray:
        [column] = self.db.sql(select).fetchnumpy().values()
        return np.asarray(column)
