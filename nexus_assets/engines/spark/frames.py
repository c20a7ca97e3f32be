"""Turn a draft's tables, views and translated SQL into Spark's data frames, and write those as Parquet."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pyarrow.parquet as pq
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.pandas.functions import arrow_udf

from nexus_assets.engines.spark.datatypes import (
    Columns,
    outward,
    select_inward,
    select_outward,
    spark_name,
    spark_type,
)
from nexus_assets.engines.spark.expressions import Function
from nexus_assets.engines.spark.outline import Outline
from nexus_assets.engines.spark.session import fit_to_size
from nexus_assets.engines.spark.store import Table, Version, new_folder
from nexus_assets.engines.spark.syntax import OUTSIDE, fold, view_name
from nexus_assets.engines.spark.tasks import evaluator
from nexus_assets.engines.spark.translation import Translation
from nexus_assets.fingerprints import fingerprint
from nexus_assets.quoting import literal


@dataclass(frozen=True)
class TempView:
    """A table or view as Spark has it."""

    digest: str
    """Changes whenever its rows may have."""
    input_bytes: int = 0
    reads: frozenset[str] = frozenset()


class Frames:
    """`version` is the draft, which its owner changes. Spark is told about a name when a query first needs it."""

    def __init__(
        self, spark: SparkSession, store: Path, version: Version, outline: Outline, phone_region: str | None
    ) -> None:
        self._spark = spark
        self._store = store
        self._version = version
        self._outline = outline
        self._phone_region = phone_region
        self._temp_views: dict[str, TempView] = {}
        self._functions: set[Function] = set()

    def query(self, select: str, columns: Columns) -> DataFrame:
        """A query's rows, with these names and types. The next job is sized for it."""
        translation = self._outline.translate(select, columns)
        frame = self._frame(translation, columns)
        fit_to_size(self._spark, sum(self.temp_view(name).input_bytes for name in translation.tables))
        return frame

    def temp_view(self, name: str) -> TempView:
        if name not in self._temp_views:
            if name in self._version.views:
                frame, view = self._view(name)
            else:
                table = self.write_here("outside", name) if name.startswith(OUTSIDE) else self._version.tables[name]
                size = sum(file.stat().st_size for file in self._files(table))
                frame, view = self.read(table), TempView(table.folder, size)
            frame.toDF(*map(fold, frame.columns)).createOrReplaceTempView(view_name(name))
            self._temp_views[name] = view
        return self._temp_views[name]

    def invalidate(self, name: str) -> None:
        """Call when a name changes its meaning."""
        self._temp_views.pop(name, None)
        for reader in [each for each, view in self._temp_views.items() if name in view.reads]:
            self.invalidate(reader)

    def read(self, table: Table) -> DataFrame:
        kinds = {spark_name(column): spark_type(kind) for column, kind in table.columns.items()}
        if not any(pq.read_metadata(file).num_rows for file in self._files(table)):
            # Spark can then leave out whatever is joined to it.
            nulls = ", ".join(f"cast(null as {kind}) as {column}" for column, kind in kinds.items())
            return self._spark.sql(f"select {nulls} where false")
        schema = ", ".join(f"{column} {kind}" for column, kind in kinds.items())
        pattern = re.sub(r"([\\*?\[\]{}])", r"\\\1", str(self._store / table.folder))
        return self._spark.read.schema(schema).parquet(f"file:{pattern}")

    def write(self, name: str, frame: DataFrame, columns: Columns) -> Table:
        table = Table(new_folder(name), dict(columns))
        frame.toDF(*columns).write.parquet(f"file:{self._store / table.folder}")
        return table

    def write_here(self, name: str, select: str) -> Table:
        """Rows from the config or from a file that a model names, which the driver's DuckDB reads."""
        table = Table(new_folder(name), self._outline.columns_of(select))
        file = self._store / table.folder / "part-0.parquet"
        file.parent.mkdir()
        rows = f"select {select_outward(table.columns)} from (\n{select}\n)"
        self._outline.db.execute(f"copy ({rows}) to {literal(str(file))} (format parquet)")
        return table

    def count(self, table: Table) -> int:
        return sum(pq.read_metadata(file).num_rows for file in self._files(table))

    def _files(self, table: Table) -> Iterator[Path]:
        return (self._store / table.folder).glob("*.parquet")

    def _view(self, name: str) -> tuple[DataFrame, TempView]:
        select = self._version.views[name]
        columns = self._outline.columns_of(select)
        translation = self._outline.translate(select, columns)
        inputs = [self.temp_view(each) for each in sorted(translation.tables)]
        digest = fingerprint(translation.sql, [each.digest for each in inputs])
        view = TempView(digest, sum(each.input_bytes for each in inputs), translation.tables)
        return self._frame(translation, columns), view

    def _frame(self, translation: Translation, columns: Columns) -> DataFrame:
        for name in translation.tables:
            self.temp_view(name)
        for function in translation.functions - self._functions:
            self._register(function)
        places = [f"_{position}" for position in range(len(columns))]
        typed = ", ".join(
            f"cast({place} as {spark_type(kind)}) as {spark_name(column)}"
            for place, (column, kind) in zip(places, columns.items(), strict=True)
        )
        return self._spark.sql(f"select {typed} from ({translation.sql}) as translated ({', '.join(places)})")

    def _register(self, function: Function) -> None:
        operands = select_inward({f"_{number}": kind for number, kind in enumerate(function.formula.types)})
        value = outward(f"cast({function.formula.sql} as {function.returns})", function.returns)
        evaluate = evaluator(f"select {value} from (select {operands} from operands)", self._phone_region)
        udf = arrow_udf(evaluate, spark_type(function.returns))  # type: ignore[call-overload]
        self._spark.udf.register(function.name, udf)
        self._functions.add(function)
