"""Ask questions of a file's values, read exactly as a build would read them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection

from nexus_assets.errors import NexusError
from nexus_assets.quoting import literal, literals, quote
from nexus_assets.sources.formats.batches import FileOptions
from nexus_assets.sources.formats.files import read_text
from nexus_assets.sources.mapping.values import AMBIGUOUS_NUMBER, digits_sql, number_sql, time_sql
from nexus_assets.vocabulary import PLACEHOLDERS

SAMPLE_SIZE = 500
CROWD = 3
ADDRESS = r"(mailto:)?[^@\s]+@[^@\s]+\.\w+|[^@]*<[^@\s]+@[^@\s]+>"


@dataclass(frozen=True)
class Sample:
    """A file, or a series of them, in a scratch table, with the first values of each column at hand."""

    db: DuckDBPyConnection
    paths: tuple[Path, ...]
    table: str
    root: str | None
    """The array that holds a JSON document's rows."""
    columns: dict[str, list[str]] = field(default_factory=dict)
    """The first values of each column. Those of an array are its items."""
    arrays: frozenset[str] = frozenset()

    @property
    def path(self) -> Path:
        return self.paths[0]

    def ask(self, select: str) -> Any:
        """The one value that a query gives."""
        return self.db.execute(select).fetchall()[0][0]

    def cells(self, column: str) -> str:
        """An expression for a column's values, with a row for each item of an array."""
        return f"unnest({quote(column)})" if column in self.arrays else quote(column)

    def has_clear_times(self, column: str) -> bool:
        """Whether the column holds times, with the order of day and month beyond doubt."""
        if column in self.arrays:
            return False
        orders = {"plain": "null", "dmy": "true", "mdy": "false"}
        readings = ", ".join(f"{time_sql('text', day_first=order)} as {name}" for name, order in orders.items())
        values = f"select distinct {quote(column)} as text from {self.table} where text is not null"
        # A date that has one reading settles the order for the rest, unless another says the opposite.
        return bool(
            self.ask(f"""
                with counts as (
                    select
                        2 * count(coalesce(dmy, mdy)) > count(*) as are_times,
                        bool_or(dmy is not null and mdy is null) as is_day_first,
                        bool_or(dmy is null and mdy is not null) as is_month_first,
                        bool_or(plain is null and dmy <> mdy) is true as is_in_doubt
                    from (select {readings} from ({values}))
                )
                select are_times and (is_day_first <> is_month_first or not (is_in_doubt or is_day_first))
                from counts
            """)
        )

    def has_clear_numbers(self, column: str) -> bool:
        """Whether the column holds numbers, and not only such as `1,234`, which can be read two ways."""
        if column in self.arrays:
            return False
        digits = digits_sql(quote(column))
        is_ambiguous = f"regexp_full_match({digits}, {literal(AMBIGUOUS_NUMBER)})"
        return bool(
            self.ask(f"""
                select 2 * count({number_sql(quote(column))}) > count({quote(column)})
                    and (not bool_or({is_ambiguous}) or bool_or(regexp_matches({digits}, '[.,]\\d\\d?$')))
                from {self.table}
            """)
        )

    def claims(self, columns: Sequence[str], witnesses: Sequence[str], *, is_phone: bool = False) -> str:
        """A query for the columns' values, each with the witness in its row: a name or an email."""
        witness = f"nullif(lower(concat_ws(' ', {', '.join(map(quote, witnesses))})), '')"
        rows = " union all ".join(
            f"select {self.cells(column)} as text, {witness} as witness, {column == columns[0]} as is_first "
            f"from {self.table}"
            for column in columns
        )
        # The last digits of a phone number are the same with or without its country.
        value = "nullif(right(regexp_replace(text, '\\D', '', 'g'), 9), '')" if is_phone else "lower(text)"
        return f"""select {value} as value, witness, is_first from ({rows})
            where trim(text, '0-') <> '' and lower(text) not in ({literals(sorted(PLACEHOLDERS))})"""

    def shared_share(self, claims: str, earlier: Sequence[str] = ()) -> float:
        """The share of the first column's values that go with differing witnesses, here or in earlier claims.

        One value with a crowd of them, such as the id that every guest gets, counts as all.
        """
        rows = " union all ".join([claims, *(f"select value, witness, false from ({each})" for each in earlier)])
        return float(
            self.ask(f"""
                select if(max(witnesses) > {CROWD}, 1, coalesce(avg((witnesses > 1)::integer), 0)) from (
                    select count(distinct witness) as witnesses from ({rows})
                    where value is not null group by value having bool_or(is_first)
                )
            """)
        )


def take_sample(db: DuckDBPyConnection, paths: Sequence[Path]) -> Sample:
    """Read some files. A JSON document that wraps one array of objects is read as its items."""
    keyed = dict(enumerate(map(str, paths)))
    text = read_text(db, Path(), keyed)
    holders = {name.partition(".")[0] for name, kind in text.columns.items() if kind != "VARCHAR" and "." in name}
    is_wrapper = len(holders) == 1 and db.execute(f"select count(*) from {text.table}").fetchall() == [(len(paths),)]
    root = (
        holders.pop() if is_wrapper and not any("mail" in name and "." not in name for name in text.columns) else None
    )
    if any(re.fullmatch(ADDRESS, name) for name in text.columns):
        raise NexusError(f"{paths[0]}: its first row is data. Add a row above it that names the columns.")
    if root:
        text = read_text(db, Path(), keyed, FileOptions(root=root))
    arrays = frozenset(name for name, kind in text.columns.items() if kind != "VARCHAR")
    sample = Sample(db, tuple(paths), text.table, root, arrays=arrays)
    for name in text.columns:
        cells = f"select {sample.cells(name)} as text from {text.table}"
        found = db.execute(f"from ({cells}) where text <> '' limit {SAMPLE_SIZE}").fetchall()
        sample.columns[name] = [value for (value,) in found]
    return sample
