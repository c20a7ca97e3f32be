"""Convert a staged column of text, settling what could be read two ways from the rest of the same file.

Evidence never crosses files, so a file reads the same whichever others are read with it.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from duckdb import DuckDBPyConnection

from nexus_assets.config.sources import Source
from nexus_assets.errors import NexusError
from nexus_assets.quoting import literal, literals
from nexus_assets.sources.formats.batches import File, by_file_sql
from nexus_assets.sources.formats.delimited import separator_of
from nexus_assets.sources.formats.files import format_of
from nexus_assets.sources.mapping import values
from nexus_assets.sources.scratch import add_column

_ENOUGH_TO_JUDGE = 10


@dataclass(frozen=True)
class Texts:
    """A text column of a scratch table that has an `input_key`."""

    table: str
    sql: str
    field: str
    """How messages name it."""


@dataclass(frozen=True)
class Converter:
    """Each method adds a column to the table, null where the text does not convert, and gives its name."""

    db: DuckDBPyConnection
    source: Source
    files: Mapping[int, File]

    def to_time(self, texts: Texts) -> str:
        """UTC timestamps."""
        zone, formats = self.source.timezone, self.source.date_format
        column = add_column(self.db, texts.table, "timestamp", values.iso_time_sql(texts.sql, zone, formats))
        rest = f"{column} is null and {texts.sql} is not null"
        if self.db.execute(f"select 1 from {texts.table} where {rest} limit 1").fetchone():
            time = values.time_sql(texts.sql, zone, formats, self._day_first(texts))
            self.db.execute(f"update {texts.table} set {column} = {time} where {rest}")
        return column

    def to_row_time(self, texts: Texts) -> str:
        """Like `to_time`, but a file in which no time at all can be read is an error."""
        column = self.to_time(texts)
        unread = self.db.execute(
            f"select input_key, min({texts.sql}) from {texts.table} group by input_key "
            f"having count({column}) = 0 and count({texts.sql}) >= {_ENOUGH_TO_JUDGE} order by all"
        ).fetchone()
        if unread:
            raise self._error(texts, unread[0], "times such as {} cannot be read", unread[1], "date_format")
        return column

    def to_date(self, texts: Texts) -> str:
        date = values.date_sql(texts.sql, self.source.timezone, self.source.date_format, self._day_first(texts))
        return add_column(self.db, texts.table, "date", date)

    def to_boolean(self, texts: Texts) -> str:
        return add_column(self.db, texts.table, "boolean", values.boolean_sql(texts.sql))

    def to_number(self, texts: Texts, is_whole: bool = False) -> str:
        """Text that casts to a finite number exactly."""
        number = values.number_sql(texts.sql, self._decimal_comma(texts, is_whole))
        column = add_column(self.db, texts.table, "varchar", number)
        self.db.execute(
            f"update {texts.table} set {column} = null "
            f"where {column} is not null and isfinite(try_cast({column} as double)) is not true"
        )
        return column

    def _day_first(self, texts: Texts) -> str:
        if values.says_day_first(self.source.date_format) is not None:
            return "null"
        formats = self.source.date_format
        unformatted = "".join(f" and try_strptime(text, {literal(each)}) is null" for each in formats)
        evidence = self.db.execute(f"""
            with starts as (
                select input_key, min(text) as text
                from (select input_key, {texts.sql} as text from {texts.table})
                where text not like '____-%' {unformatted}
                group by input_key, if(text < 'A', text[:10], text)
            ),
            numbers as (
                select
                    *,
                    try_cast(regexp_extract(text, {literal(values.NUMERIC_DATE)}, 1) as integer) as one,
                    try_cast(regexp_extract(text, {literal(values.NUMERIC_DATE)}, 2) as integer) as two
                from starts
            )
            select
                input_key,
                bool_or(one between 13 and 31 and two <= 12),
                bool_or(two between 13 and 31 and one <= 12),
                min(text) filter (one between 1 and 12 and two between 1 and 12 and one != two)
            from numbers where one is not null group by input_key order by input_key""").fetchall()
        orders: dict[int, bool | None] = dict.fromkeys(self.files)
        for key, is_day_first, is_month_first, doubtful in evidence:
            if is_day_first != is_month_first:
                orders[key] = is_day_first
            elif doubtful:
                cause = "{} could be day first or month first"
                raise self._error(texts, key, cause, doubtful, 'date_format to "%d/%m/%Y" or "%m/%d/%Y"')
        return by_file_sql(orders)

    def _decimal_comma(self, texts: Texts, is_whole: bool) -> str:
        def fits(pattern: str) -> str:
            return f"regexp_full_match(digits, {literal(pattern)})"

        point, comma, doubtful = map(fits, (values.POINT_NUMBER, values.COMMA_NUMBER, values.AMBIGUOUS_NUMBER))
        evidence = self.db.execute(f"""
            select
                input_key,
                bool_or({comma} and not {point}),
                bool_or({point} and not {comma}),
                min(digits) filter ({doubtful} and contains(digits, ',')),
                min(digits) filter ({doubtful} and contains(digits, '.'))
            from (
                select input_key, {values.digits_sql("text")} as digits
                from (select distinct input_key, {texts.sql} as text from {texts.table})
                where input_key in (
                    select input_key from {texts.table} where regexp_matches({texts.sql}, '\\d[.,]\\d{{3}}')
                )
            )
            group by input_key order by input_key""").fetchall()
        for_commas, for_points = [], []
        for key, has_commas, has_points, with_comma, with_point in evidence:
            file = self.files[key]
            is_text = file.path.is_file() and format_of(file) == "delimited"
            if self.source.decimal_mark:
                uses_comma = self.source.decimal_mark == ","
            elif has_commas != has_points:
                uses_comma = has_commas
            else:
                # Semicolons separate the cells where the comma is the decimal mark.
                is_continental = has_commas or (is_text and separator_of(file) == ";")
                example = (with_comma or with_point) if is_continental else None if is_whole else with_comma
                if example:
                    cause = "{} could have a decimal mark or a thousands mark"
                    raise self._error(texts, key, cause, example, 'decimal_mark to "." or ","')
                uses_comma = False
            for_commas += [key] if uses_comma else []
            # In a typed file, 1.234 is a number that was spelled here, unless its neighbours show otherwise.
            for_points += [key] if uses_comma and (is_text or has_commas) else []
        commas, points = (f"input_key in ({literals(keys or [-1])})" for keys in (for_commas, for_points))
        return f"if(contains({texts.sql}, ','), {commas}, {points})"

    def _error(self, texts: Texts, key: int, cause: str, value: str, setting: str) -> NexusError:
        advice = f"{cause}. In the source {self.source.name!r}, set {setting}."
        return NexusError(advice, place=f"{self.files[key].name}, {texts.field}", values=[repr(value)])
