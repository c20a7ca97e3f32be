"""Row counts and columns for Dagster to show, at a cost that does not grow with the events."""

from functools import cache

import dagster as dg
from duckdb import DuckDBPyConnection

from nexus_assets.compiler.lineage import Asset
from nexus_assets.engines.describing import describe
from nexus_assets.orchestration.specs import column_schema
from nexus_assets.quoting import quote

Metadata = dict[str, int | dg.TableSchema]

# To count a view is to run it, so one over more stored rows than this is described by those rows instead.
MAX_ROWS_UNDER_COUNTED_VIEW = 100_000


class Counter:
    """Describes the assets of one version of the results."""

    def __init__(self, db: DuckDBPyConnection) -> None:
        self._db = db
        self._stored_rows = cache(self._count)

    def describe(self, asset: Asset, partitions: list[str]) -> dict[str, Metadata]:
        """Each partition's metadata."""
        model = asset.model
        shared: Metadata = {}
        if model.has_more_columns or not model.columns:
            shared["dagster/column_schema"] = column_schema(model, describe(self._db, _table(model.name)))

        stored = {table.name: self._stored_rows(table.name) for table in asset.tables}
        if model.is_view and sum(stored.values()) > MAX_ROWS_UNDER_COUNTED_VIEW:
            shared |= {f"rows stored in {name}": count for name, count in stored.items()}
        elif any(column.name == model.partitioned_by for column in model.columns):
            select = f"select {model.partitioned_by}, count(*) from {_table(model.name)} group by 1"
            counts = dict(self._db.execute(select).fetchall())
            shared["dagster/row_count"] = sum(counts.values())
            return {name: shared | {"dagster/partition_row_count": counts.get(name, 0)} for name in partitions}
        else:
            shared["dagster/row_count"] = self._stored_rows(model.name)
        return dict.fromkeys(partitions, shared)

    def _count(self, name: str) -> int:
        return int(self._db.execute(f"select count(*) from {_table(name)}").fetchall()[0][0])


def _table(name: str) -> str:
    return ".".join(map(quote, name.split(".")))
