"""What Nexus asks of a database."""

from abc import ABC, abstractmethod
from typing import Any

import pyarrow as pa
from sqlglot import exp

from nexus_assets.connecting import open_duckdb

BATCH_ROWS = 20_000


class Connection(ABC):
    """One transaction, in UTC. Closing it without a commit undoes what it wrote."""

    dialect: str
    """sqlglot's name for the database's SQL."""
    errors: tuple[type[Exception], ...]
    """What its driver raises."""

    @abstractmethod
    def execute(self, statement: str) -> None: ...

    @abstractmethod
    def read(self, select: str) -> pa.RecordBatchReader:
        """A query's rows as they arrive, in types that Parquet can hold."""

    @abstractmethod
    def append(self, schema: str | None, table: str, rows: pa.RecordBatchReader) -> int:
        """Adds rows to a table, by column name, and says how many."""

    @abstractmethod
    def tables(self, schema: str | None) -> list[str]:
        """The tables and views in a schema. None stands for the default one."""

    @abstractmethod
    def commit(self) -> None: ...

    @abstractmethod
    def close(self) -> None: ...

    def digest(self, select: str) -> tuple[int, int]:
        """How many rows a query gives, and a number that changes with their values but not with their order."""
        count = total = 0
        # The table's bare name would stand for the whole row only until a column had that name.
        summed = "select sum(md5_number_lower(to_json(struct_pack(*columns(*))))) from batch"
        with open_duckdb() as db:
            for batch in self.read(select):
                [(more,)] = db.register("batch", batch).execute(summed).fetchall()
                count, total = count + len(batch), total + (more or 0)
        return count, total

    def columns(self, select: str) -> list[str]:
        return list(self.read(f"select * from ({select}) as described where 1 = 0").read_all().column_names)

    def rows(self, select: str) -> list[tuple[Any, ...]]:
        return [tuple(row.values()) for row in self.read(select).read_all().to_pylist()]

    def quote(self, *names: str | None) -> str:
        """A name, or a table's schema and name."""
        return ".".join(exp.to_identifier(name, quoted=True).sql(self.dialect) for name in names if name)

    def literal(self, text: str) -> str:
        return exp.Literal.string(text).sql(self.dialect)
