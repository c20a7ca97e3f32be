"""Long lists, a part at a time and always with their full count."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from duckdb import DuckDBPyConnection

from nexus_assets.errors import NexusError

Item = TypeVar("Item")
Other = TypeVar("Other")


class Page(list[Item], Generic[Item]):
    """A part of a list: it starts `offset` items in, and there are `total` in all."""

    def __init__(self, items: Iterable[Item] = (), total: int = 0, offset: int = 0) -> None:
        super().__init__(items)
        self.total = total
        self.offset = offset

    @property
    def end(self) -> int:
        """The offset of the next page."""
        return self.offset + len(self)

    def holding(self, items: Iterable[Other]) -> "Page[Other]":
        """The same part of the list, with each item in another form."""
        return Page(items, self.total, self.offset)


@dataclass(frozen=True)
class Window:
    """The part of a list that is asked for."""

    limit: int
    offset: int = 0

    def __post_init__(self) -> None:
        if self.limit < 1:
            raise NexusError(f"A limit is at least 1, not {self.limit}.")
        if self.offset < 0:
            raise NexusError(f"An offset is at least 0, not {self.offset}.")

    @property
    def end(self) -> int:
        return self.offset + self.limit

    @property
    def sql(self) -> str:
        return f"limit {self.limit} offset {self.offset}"

    def of(self, items: Sequence[Item]) -> Page[Item]:
        return Page(items[self.offset : self.end], len(items), self.offset)


def read_page(
    db: DuckDBPyConnection, select: str, order: str, window: Window, columns: str = "*", total: int | None = None
) -> Page[tuple[Any, ...]]:
    """Some of a query's rows. `order` must leave no ties, or a row could fall between two pages."""
    rows = db.execute(f"select {columns} from ({select}) order by {order} {window.sql}").fetchall()
    if 0 < len(rows) < window.limit or not (rows or window.offset):
        total = window.offset + len(rows)
    elif total is None:
        total = int(db.execute(f"select count(*) from ({select})").fetchall()[0][0])
    return Page(rows, total, window.offset)
