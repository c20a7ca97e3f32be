"""What the runtime needs from whatever runs its SQL."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import duckdb

from nexus_assets.errors import NexusError
from nexus_assets.sources.feeds import Input

if TYPE_CHECKING:
    import pyarrow as pa

Row = tuple[Any, ...]

FOR_ONE_RUN = ("scratch.", "scope.", "changes.", "incoming.")
"""How the names of the tables that are never published begin."""

STORE_POINTER = "work.parquet_store"
"""A `nexus.duckdb` with this table holds only views, and the table says where their Parquet is."""


def select_repeats(rows: str, key: str) -> str:
    """The values of `key`, a list of columns, that occur more than once in a query's rows."""
    return f"select {key} from ({rows}) as counted group by {key} having count(*) > 1"


class EngineError(NexusError):
    """An engine refused a statement or failed on it. The runtime adds the model's file to the message."""


def statement_error(error: duckdb.Error | EngineError, place: str) -> NexusError:
    """Only an error that is found before any row is read is sure to quote no data."""
    if isinstance(error, EngineError):
        return error.at(place)
    message = " ".join(str(error).partition("\n\nLINE ")[0].splitlines())
    if isinstance(error, (duckdb.ParserException, duckdb.BinderException, duckdb.CatalogException)):
        return NexusError(message, place=place)
    kind, _, details = message.partition(": ")
    return NexusError(f"{kind}: {{}}", place=place, values=[details])


class Reader(Protocol):
    """What it takes to check a warehouse, be it a draft or the published one."""

    def rows(self, select: str) -> list[Row]:
        """The result of a query that gives few rows."""

    def columns(self, name: str) -> dict[str, str] | None:
        """A table's or view's column types, as DuckDB names them; None if there is no such thing."""

    def count_repeats(self, rows: str, key: str) -> tuple[int, int]:
        """How many rows a query has, and how many values of `key`, a list of columns, occur more than once."""


class Engine(Reader, Protocol):
    """A draft of the warehouse. SQL is in DuckDB's dialect, and nothing shows until `publish`.

    A bare name is a result table, `work.` is stored beside them, and `scratch.`, `scope.`, `changes.`,
    `incoming.` and the views in `ephemeral.` last for one run.
    """

    def fetch(self, select: str) -> "pa.Table":
        """A query's rows, in this process's memory."""

    def load(self, name: str, table: "pa.Table") -> None:
        """Create or replace a table from rows in this process's memory."""

    def create_view(self, name: str, select: str) -> None:
        """Create or replace a view."""

    def create_table(self, name: str, select: str, types: Mapping[str, str] | None = None) -> None:
        """Create or replace a table. `types` are its columns' as declared, which may guide how they are stored."""

    def constrain(self, name: str, definitions: list[str]) -> None:
        """Have a table enforce these column definitions and constraints, if the engine can."""

    def handed_over(self) -> AbstractContextManager[Path]:
        """The path of the draft as a DuckDB file, for another program to write to meanwhile."""

    def replace_rows(self, name: str, condition: str, select: str) -> None:
        """Delete the rows that meet a condition and add those of a query, which does not read the table."""

    def drop(self, name: str) -> None:
        """Remove a table or view, if there is one."""

    def read_inputs(self, inputs: Mapping[int, Input]) -> None:
        """Offer these inputs' rows, by `input_key`, as `incoming.<shape>`."""

    def release_inputs(self) -> None:
        """Free whatever `read_inputs` holds."""

    def create_repeats(self, name: str, buckets: str) -> None:
        """A table of each `bucket` that a query gives more than once."""

    def create_components(self, name: str, links: str) -> None:
        """A table of `identifier_key` and the least key connected to it, `component_key`, from pairs of keys."""

    def create_by_component(
        self, name: str, select: str, function: "Callable[[pa.Table], pa.Table]", schema: "pa.Schema"
    ) -> None:
        """A table made by a function that is handed all the rows of one or more `component_key`s at a time."""

    def workspace(self, tables: Iterable[str]) -> AbstractContextManager[duckdb.DuckDBPyConnection]:
        """An empty DuckDB database in this process's memory, where these tables go by their bare names."""

    def forget(self) -> None:
        """Have `publish` leave no copy of any row that was ever deleted or replaced."""

    def publish(self) -> None:
        """Make the draft the results, all at once."""
