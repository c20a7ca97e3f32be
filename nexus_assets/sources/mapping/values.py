"""DuckDB expressions that turn a cell's text into a time, a date, a number or a boolean.

Each takes an expression for trimmed text and gives null for what it cannot read. DuckDB's own casts are too
trusting for that: they drop offsets, ignore `PM`, and read `03-04-24` as a day in the year 3.
"""

import re
from collections.abc import Callable, Sequence

from nexus_assets.quoting import literal, literals

SPACES = " \t\r\n\x0b\x0c\x1a\xa0\u2009\u200b\u202f\u3000\ufeff"

NUMERIC_DATE = r"^(?:[A-Za-z]+,? )?(\d\d?)[/-](\d\d?)[/-](?:\d{4}|\d\d)\b"
"""A date whose first two numbers could be either way round."""
AMBIGUOUS_NUMBER = r"[1-9]\d{0,2}[.,]\d{3}"
POINT_NUMBER = r"(\d*|[1-9]\d{0,2}(,\d\d)*(,\d{3})+)(\.\d*)?([eE][+-]?\d+)?"
COMMA_NUMBER = r"(\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?([eE][+-]?\d+)?"

_FULL_WIDTH = 0xFEE0

_TRUE = ("true", "t", "yes", "y", "1", "1.0", "on", "x", "active", "wahr", "ja", "vrai", "oui", "sí", "si")
_FALSE = ("false", "f", "no", "n", "0", "0.0", "off", "inactive", "falsch", "nein", "faux", "non")

_ZONE_HOURS = {
    "": None,
    "z": 0,
    "ut": 0,
    "utc": 0,
    "gmt": 0,
    "cet": 1,
    "cest": 2,
    "eet": 2,
    "eest": 3,
    "jst": 9,
    "est": -5,
    "edt": -4,
    "cst": -6,
    "cdt": -5,
    "mst": -7,
    "mdt": -6,
    "pst": -8,
    "pdt": -7,
}
_PARTS = ("day", "hour", "minute", "second", "half", "zone", "sign", "zone_hour", "zone_minute")
_WRITTEN_TIME = (
    r"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?(.+?)"
    r"(?:(?:t|,? +(?:at )?)(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))? ?(?:([ap])\.?m\.?)?"
    r" ?([a-z]*)(?:([+-])(\d\d?):?(\d\d)?)?(?: ?[(\[].*[)\]])?)?$"
)
_NAMED_MONTH_FORMATS = [
    layout.replace("M", month).replace("Y", year)
    for year in ("%y", "%Y")
    for month in ("%b", "%B")
    for layout in ("%d M Y", "M %d Y")
] + ["%Y %b %d"]


def text_sql(text: str) -> str:
    """Trimmed, in one Unicode form with plain spaces, and null when empty. Only odd cells pay for that."""
    is_plain = f"ascii({text}) between 33 and 126 and strlen({text}) = length({text}) and ({text})[-1] > ' '"
    tidied = f"nfc_normalize(replace(trim({text}, {literal(SPACES)}), chr(160), ' '))"
    return f"case when {is_plain} then {text} else nullif({tidied}, '') end"


def id_part_sql(text: str, separator: str) -> str:
    """One of several values that are joined into an id, escaped so that no two lists join alike.

    The apostrophe that exports put before a number goes, and so does the `.0` that they put after one.
    A separator's full-width twin is escaped too, since normalising turns it into the separator.
    """
    special = ("\\", separator, chr(ord(separator) + _FULL_WIDTH))
    bare = rf"regexp_replace(ltrim({text}, ''''), '^(\d+)\.0$', '\1')"
    escaped = rf"regexp_replace({bare}, '[{re.escape(''.join(special))}]', '\\\0', 'g')"
    is_odd = " or ".join(f"contains({text}, {literal(each)})" for each in (*special, "'", ".0"))
    return f"if({is_odd}, {escaped}, {text})"


def boolean_sql(text: str) -> str:
    """The usual spellings of yes and no, in any case."""
    is_true, is_false = (f"lower({text}) in ({literals(words)})" for words in (_TRUE, _FALSE))
    return f"case when {is_true} then true when {is_false} then false end"


def digits_sql(text: str) -> str:
    """A number without its sign, currency and spaces."""
    currency = r"(?:[A-Z]{0,2}\p{Sc}|[A-Z]{3})"
    edges = rf"^[-+−(' ]*{currency}?[-−( ]*|[-) ]*{currency}?\)?$"  # noqa: RUF001
    narrow = "0123456789.,"
    wide = "".join(chr(ord(each) + _FULL_WIDTH) for each in narrow)
    text = f"translate({text}, '{wide}', '{narrow}')"
    bare = f"regexp_replace({text}, {literal(edges.replace(' ', SPACES))}, '', 'g')"
    groups = rf"[{SPACES}'’](\d{{3}})"  # noqa: RUF001
    return rf"regexp_replace({bare}, {literal(groups)}, '\1', 'g')"


def number_sql(text: str, decimal_comma: str = "false") -> str:
    """A number as text that casts exactly. The condition `decimal_comma` settles `1,234` and `1.234`."""
    is_point = f"regexp_full_match(digits, {literal(POINT_NUMBER)})"
    is_comma = f"regexp_full_match(digits, {literal(COMMA_NUMBER)})"
    plain = f"""case
        when not regexp_matches(digits, '^[.,]?\\d') then null
        when {is_comma} and (({decimal_comma}) or not {is_point})
            then replace(replace(digits, '.', ''), ',', '.')
        when {is_point} then replace(digits, ',', '') end"""
    sign = f"if(regexp_matches({text}, '^\\D*[-\u2212]|-$|\\(.*\\)'), '-', '')"
    return f"""case
        when regexp_full_match({text}, '-?\\d+(\\.\\d\\d?)?') then {text}
        else {sign} || {_let("digits", digits_sql(text), plain)} end"""


def time_sql(text: str, timezone: str = "UTC", formats: Sequence[str] = (), day_first: str = "null") -> str:
    """A UTC timestamp. A time with no offset is in `timezone`.

    `day_first` is a condition that settles `03/04/2024`. Where it is null, `formats` decide, and failing
    them only dates that have one possible reading are read.
    """

    def in_utc(clock: str, minutes: str) -> str:
        return f"coalesce({clock} - to_minutes({minutes}), {utc_sql(clock, timezone)})"

    general = _read(text, formats, day_first, in_utc, lambda instant: instant)
    return f"coalesce({iso_time_sql(text, timezone, formats)}, {general})"


def iso_time_sql(text: str, timezone: str, formats: Sequence[str]) -> str:
    """The part of `time_sql` that reads the ISO forms that fill most files, which a cast gets right."""
    if _has_year_day_month(formats):
        return "null::timestamp"
    plain = f"try_cast({text} as timestamp)"
    clock = r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?"
    return f"""case
        when ends_with({text}, 'Z') or ends_with({text}, '+0000') or ends_with({text}, '+00')
            or ends_with({text}, '+00:00')
            then if({text} like '____-__-_____:__:__%' and not contains({text}, 'M'), {plain}, null)
        when {text} like '____-__-__' or {text} like '____-__-_____:__:__'
            or {text} like '____-__-_____:__' or regexp_full_match({text}, '{clock}') then {utc_sql(plain, timezone)}
        when regexp_full_match({text}, '{clock}[+-](0\\d|1[0-4]):?[0-5]\\d')
            then make_timestamp(epoch_us(try_cast({text} as timestamptz))) end"""


def date_sql(text: str, timezone: str = "UTC", formats: Sequence[str] = (), day_first: str = "null") -> str:
    """The calendar day as written, whatever time and offset follow it. Arguments are as for `time_sql`."""

    def local(instant: str) -> str:
        return f"timezone({literal(timezone)}, timezone('UTC', {instant}))"

    general = f"cast({_read(text, formats, day_first, lambda clock, _: clock, local)} as date)"
    common = f"when {text} like '____-__-__' then try_cast({text} as date)"
    return general if _has_year_day_month(formats) else f"case {common} else {general} end"


def utc_sql(clock: str, timezone: str) -> str:
    """The UTC timestamp at which clocks in `timezone` show a timestamp."""
    return clock if timezone == "UTC" else f"make_timestamp(epoch_us(timezone({literal(timezone)}, {clock})))"


def says_day_first(formats: Sequence[str]) -> bool | None:
    """The order of day and month in the first format that starts with them."""
    starts = (re.match(r"%-?([dm])\W?%-?[dm]", each) for each in formats)
    return next((start[1] == "d" for start in starts if start), None)


def _has_year_day_month(formats: Sequence[str]) -> bool:
    return any(each.startswith("%Y-%d") for each in formats)


def _with_clock(day: str) -> list[str]:
    return [day + clock for clock in ("", " %I:%M %p", " %H:%M", " %H:%M:%S", " %I:%M:%S %p")]


def _let(name: str, value: str, body: str) -> str:
    """Evaluates `value` once, however often `body` names it."""
    return f"list_transform([{value}], lambda {name}: {body})[1]"


def _read(
    text: str,
    formats: Sequence[str],
    day_first: str,
    from_clock: Callable[[str, str], str],
    from_instant: Callable[[str], str],
) -> str:
    """`from_clock` takes a written time and its offset in minutes or null; `from_instant` a UTC time."""

    def parse(*layouts: str) -> str:
        parsed = f"cast(try_strptime({text}, [{literals(layouts)}]) as timestamp)"
        reading = from_instant("parsed") if re.search("%[zZ]", layouts[0]) else from_clock("parsed", "null")
        # %Y takes `24` for the year 24.
        return _let("parsed", parsed, f"if(year(parsed) between 1000 and 9999, {reading}, null)")

    order = f"coalesce({day_first}, {literal(says_day_first(formats))})"
    readings = [parse(each) for each in formats]
    # The usual exports, several times faster than the general reading below.
    readings.append(f"""case
        when {text} like '%/___/__ %' then {parse("%d/%b/%y %I:%M %p")}
        when {text} like '__.__.____%' and ({order}) is not false then {parse(*_with_clock("%d.%m.%Y"))}
        when {text} like '%/%' then case {order}
            when true then {parse(*_with_clock("%d/%m/%Y"))}
            when false then {parse(*_with_clock("%m/%d/%Y"))} end end""")
    number = f"try_cast({text} as decimal(28, 6))"
    scale = f"case when {number} < 1e11 then 1000000 when {number} < 1e14 then 1000 when {number} < 1e17 then 1 "
    epoch = f"make_timestamp(try_cast({number} * {scale} else 0.001 end as bigint))"
    compact = f"try_strptime({text}, ['%Y%m%d', '%Y%m%d%H%M', '%Y%m%d%H%M%S', '%Y%m%dT%H%M%S'])"
    serial = f"timestamp '1899-12-30' + to_seconds(round({number} * 86400)::bigint)"
    readings.append(rf"""case
        when regexp_full_match({text}, '(19|20)\d{{6}}(\d{{4}}|T?\d{{6}})?')
            then {from_clock(compact, "null")}
        when regexp_full_match({text}, '\d{{8}}T\d{{6}}Z')
            then {from_clock(f"try_strptime({text}, '%Y%m%dT%H%M%SZ')", "0")}
        when regexp_full_match({text}, '[1-9](\d{{8,9}}|\d{{11,12}}|\d{{15}}|\d{{18}})(\.\d+)?')
            then {from_instant(epoch)}
        when regexp_full_match({text}, '[1-6]\d{{4}}(\.\d+)?') then {from_clock(serial, "null")}
        else {_written(text, order, from_clock)} end""")
    return f"coalesce({', '.join(readings)})"


def _written(text: str, day_first: str, from_clock: Callable[[str, str], str]) -> str:
    """A day, then perhaps a time of day, then perhaps a zone."""
    tidy = f"replace(replace(lower({text}), '\u202f', ' '), '\xa0', ' ')"
    parts = f"regexp_extract({tidy}, {literal(_WRITTEN_TIME)}, [{literals(_PARTS)}])"
    hour, minute, zone_hour, zone_minute = (
        f"coalesce(try_cast(part.{name} as integer), 0)" for name in ("hour", "minute", "zone_hour", "zone_minute")
    )
    second = "coalesce(try_cast(replace(part.second, ',', '.') as double), 0)"
    hours = f"case part.half when '' then {hour} when 'a' then {hour} % 12 else {hour} % 12 + 12 end"
    since_midnight = f"to_microseconds(((({hours}) * 60 + {minute}) * 60e6 + {second} * 1e6)::bigint)"
    named = " ".join(f"when '{name}' then {literal(hours)}" for name, hours in _ZONE_HOURS.items())
    offset = f"""case part.sign when '' then 60 * case part.zone {named} end
        else if(part.sign = '-', -1, 1) * (60 * {zone_hour} + {zone_minute}) end"""
    is_valid = f"""{hour} <= 24 and {minute} < 60 and {second} < 61
        and {zone_hour} <= 14 and {zone_minute} < 60 and part.zone in ({literals(_ZONE_HOURS)})"""
    result = _let("clock", f"{_day(day_first)} + {since_midnight}", from_clock("clock", offset))
    return _let("part", parts, f"case when {is_valid} then {result} end")


def _day(day_first: str) -> str:
    def read(text: str, *formats: str) -> str:
        return f"try_strptime({text}, [{literals(formats)}])"

    slashed = "replace(replace(replace(part.day, '-', '/'), '.', '/'), ' ', '')"
    dmy, mdy = read(slashed, "%d/%m/%y", "%d/%m/%Y"), read(slashed, "%m/%d/%y", "%m/%d/%Y")
    words = r"regexp_replace(replace(part.day, 'sept ', 'sep '), '(\d)(?:st|nd|rd|th)\b', '\1')"
    spaced = f"regexp_replace({words}, '[-/., ]+', ' ', 'g')"
    return rf"""case
        when regexp_matches(part.day, '^\d{{4}}[-/.] ?\d') then {read(f"rtrim({slashed}, '/')", "%Y/%m/%d")}
        when regexp_full_match(part.day, '\d\d?[-/]\d\d?[-/](\d\d|\d{{4}})') then case {day_first}
            when true then {dmy}
            when false then {mdy}
            else if({dmy} != {mdy}, null, coalesce({dmy}, {mdy})) end
        when regexp_full_match(part.day, '\d\d?\. ?\d\d?\. ?(\d\d|\d{{4}})')
            then if(({day_first}) is false, coalesce({mdy}, {dmy}), {dmy})
        when regexp_matches(part.day, '\d') then {read(spaced, *_NAMED_MONTH_FORMATS)} end"""
