"""Ask questions of a table's values, wherever it came from."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from duckdb import DuckDBPyConnection

from nexus_assets.quoting import literal, literals, quote
from nexus_assets.sources.mapping.values import AMBIGUOUS_NUMBER, digits_sql, number_sql, time_sql
from nexus_assets.vocabulary import PLACEHOLDERS

SAMPLE_SIZE = 500
CROWD = 3
MAX_NESTING = 4
ADDRESS = r"(mailto:)?[^@\s]+@[^@\s]+\.\w+|[^@]*<[^@\s]+@[^@\s]+>"

Cell = str | dict[str, Any]
"""Where a value comes from, as `nexus.yaml` says it."""


@dataclass(frozen=True, eq=False)
class Sample:
    """Rows to draft from, in a scratch table of text, with the first values of each column at hand."""

    db: DuckDBPyConnection
    table: str
    name: str
    """What the rows are called, such as `contacts`."""
    label: str
    """How notes name them, such as `contacts (2).csv`."""
    arrays: frozenset[str]
    columns: dict[str, list[str]] = field(default_factory=dict)
    """The first values of each column. Those of an array are its items. A repeated header is `Name#1`, `Name#2`."""
    nested: dict[str, str] = field(default_factory=dict)
    """An expression for each of the columns that are fields inside a column of JSON text."""

    def sql(self, cell: Cell) -> str:
        """An expression for a column or a cell, which holds both in the scratch table and in a mapping."""
        if isinstance(cell, str):
            return self.nested.get(cell) or quote(cell)
        return str(cell.get("sql", "null"))

    def cell(self, column: str) -> Cell:
        return {"sql": self.nested[column]} if column in self.nested else column

    def each(self, column: str) -> str:
        """An expression for a column's values, with a row for each item of an array."""
        return f"unnest({quote(column)})" if column in self.arrays else self.sql(column)

    def ask(self, select: str) -> Any:
        """The one value that a query gives."""
        return self.db.execute(select).fetchall()[0][0]

    def mostly(self, column: str, pattern: str, share: float = 0.5) -> bool:
        """Whether a column has values, and at least a share of them fit a pattern."""
        values = self.columns[column]
        fitting = sum(bool(re.fullmatch(pattern, value[:300])) for value in values)
        return fitting > 0 and fitting >= share * len(values)

    def is_mostly_in(self, column: str, other: Cell) -> bool:
        """Whether most of a column's values are among another's."""
        found = f"text::varchar in (select ({self.sql(other)})::varchar from {self.table})"
        values = f"select {self.each(column)} as text from {self.table}"
        return bool(self.ask(f"select 2 * count_if({found}) >= count(text) from ({values})"))

    def has_clear_times(self, column: str) -> bool:
        """Whether the column holds times, with the order of day and month beyond doubt."""
        if column in self.arrays:
            return False
        orders = {"plain": "null", "dmy": "true", "mdy": "false"}
        readings = ", ".join(f"{time_sql('text', day_first=order)} as {name}" for name, order in orders.items())
        # Times are slow to read, so those of one day are read as one.
        values = rf"""
            select regexp_replace(written, '\d\d?:\d\d(:\d\d([.,]\d+)?)?', '10:00:00') as text, count(*) as times
            from (select distinct {self.sql(column)} as written from {self.table}) where written is not null
            group by all"""
        # A date that has one reading settles the order for the rest, unless another says the opposite.
        return bool(
            self.ask(f"""
                with counts as (
                    select
                        2 * sum(times) filter (coalesce(dmy, mdy) is not null) > sum(times) as are_times,
                        bool_or(dmy is not null and mdy is null) as is_day_first,
                        bool_or(dmy is null and mdy is not null) as is_month_first,
                        bool_or(plain is null and dmy <> mdy) is true as is_in_doubt
                    from (select times, {readings} from ({values}))
                )
                select are_times and (is_day_first <> is_month_first or not (is_in_doubt or is_day_first))
                from counts
            """)
        )

    def has_clear_numbers(self, column: str) -> bool:
        """Whether the column holds numbers, and not only such as `1,234`, which can be read two ways."""
        if column in self.arrays:
            return False
        digits = digits_sql("text")
        is_ambiguous = f"regexp_full_match({digits}, {literal(AMBIGUOUS_NUMBER)})"
        return bool(
            self.ask(f"""
                select 2 * sum(cells) filter ({number_sql("text")} is not null) > sum(cells)
                    and (not bool_or({is_ambiguous}) or bool_or(regexp_matches({digits}, '[.,]\\d\\d?$')))
                from (select {self.sql(column)} as text, count(text) as cells from {self.table} group by 1)
            """)
        )

    def shared_share(self, columns: Sequence[str], witnesses: Sequence[str]) -> float:
        """The share of the first column's values that go with differing witnesses, such as two names.

        A value counts wherever it stands in `columns`. One with a crowd of witnesses, such as the id that every guest
        gets, counts as all.
        """
        witness = f"nullif(lower(concat_ws(' ', {', '.join(map(self.sql, witnesses))})), '')"
        claims = " union all ".join(
            f"select lower({self.each(column)}) as text, {witness} as witness, {column == columns[0]} as is_first "
            f"from {self.table}"
            for column in columns
        )
        return float(
            self.ask(f"""
                select if(max(witnesses) > {CROWD}, 1, coalesce(avg((witnesses > 1)::integer), 0)) from (
                    select count(distinct witness) as witnesses from ({claims})
                    where trim(text, '0-') <> '' and text not in ({literals(sorted(PLACEHOLDERS))})
                    group by text having bool_or(is_first)
                )
            """)
        )


def take_sample(db: DuckDBPyConnection, table: str, columns: Mapping[str, str], name: str, label: str) -> Sample:
    """A sample of a table whose `columns` are each `VARCHAR` or `VARCHAR[]`, with null for empty text."""
    sample = Sample(db, table, name, label, frozenset(each for each, kind in columns.items() if kind != "VARCHAR"))
    # The table's own `_input_key` would hide a file's column of that name.
    for column in (each for each in columns if each.lower() != "_input_key"):
        if f"{column}#2" in columns:
            db.execute(f"alter table {table} rename {quote(column)} to {quote(column + '#1')}")
            column += "#1"
        values = _first_values(sample, column)
        paths = [] if column in sample.arrays else _json_fields(values)
        if not paths:
            sample.columns[column] = values
        for path in paths:
            inner = ".".join([column, *path])
            sample.nested[inner] = f"json_extract_string({quote(column)}, '$.{'.'.join(path)}')"
            sample.columns[inner] = _first_values(sample, inner)
    return sample


def _first_values(sample: Sample, column: str) -> list[str]:
    cells = f"select {sample.each(column) if column in sample.arrays else f'try({sample.sql(column)})'} as text"
    found = sample.db.execute(f"from ({cells} from {sample.table}) where text <> '' limit {SAMPLE_SIZE}").fetchall()
    return [value for (value,) in found]


def _json_fields(values: list[str]) -> list[tuple[str, ...]]:
    """The paths inside a column of JSON objects, which is how Airbyte and databases hold nested fields."""
    with suppress(ValueError, RecursionError):
        if all(value.startswith("{") for value in values):
            return list(dict.fromkeys(path for value in values for path in _paths(json.loads(value), ())))
    return []


def _paths(value: object, path: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    if not isinstance(value, dict):
        yield path
    elif len(path) < MAX_NESTING:
        for key in value:
            if re.fullmatch(r"\w+", key, re.ASCII):
                yield from _paths(value[key], (*path, key))
