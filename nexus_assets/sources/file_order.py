"""Tell from their names which of a feed's files is the later export."""

import re
from collections.abc import Collection, Iterable
from datetime import datetime
from itertools import pairwise

Date = tuple[int, ...]
"""Year, month, day, hour, minute and second, as far as a name gives them. The year is 0 if it is not given."""

_YEAR = r"(?<!\d)(?:19|20)\d\d"
# A number such as 0001 counts the parts of one export, so a time in the first hour needs its separators.
_TIME = r"(?:[-_ t.]*+(?:at )?(?!00\d)([01]\d|2[0-3])[-_:.h]?([0-5]\d)(?:[-_:.]?([0-5]\d))?)?"
_YEAR_FIRST = re.compile(rf"({_YEAR})(?:[-_./ ](\d\d?)[-_./ ](\d\d?)(?!\d)|([01]\d)([0-3]\d)){_TIME}(?!\d)")
_YEAR_AND_MONTH = re.compile(rf"({_YEAR})[-_./ ](0[1-9]|1[0-2])(?!\d)")
_YEAR_LAST = re.compile(rf"(?<!\d)(\d\d?)([-_. ])(\d\d?)\2({_YEAR}){_TIME}(?!\d)")
MONTHS = (
    *("jan(?:uary)?", "feb(?:ruary)?", "mar(?:ch)?", "apr(?:il)?", "may", "june?", "july?", "aug(?:ust)?"),
    *("sep(?:t|tember)?", "oct(?:ober)?", "nov(?:ember)?", "dec(?:ember)?"),
)
_NAMED_MONTH = re.compile(
    rf"(?:(?<!\d)(\d\d?)[-_. ]?)?(?<![a-z])({'|'.join(MONTHS)})(?![a-z])(?:[-_. ]?(\d\d?)(?!\d))?"
)


def dates_in(paths: Collection[str]) -> dict[str, Date]:
    """The date in each path, or `()`. One path that can only be read day first settles `03-04-2025` for all."""
    day_first = is_day_first(paths)
    return {path: _date(path.lower(), day_first) for path in paths}


def as_time(date: Date) -> datetime | None:
    """When the date starts, in the year 1 if it has no year. None if there is no such date."""
    year, month, day, hour, minute, second = (*date, 0, 0, 0, 0, 0, 0)[:6]
    try:
        return datetime(year or 1, month, day or 1, hour, minute, second)
    except ValueError:
        return None


def is_day_first(paths: Iterable[str]) -> bool:
    """Whether any path has a date such as `25-04-2025`, or one with dots that can be read that way."""
    dates = (found for path in paths for found in _YEAR_LAST.findall(path))
    return any(int(second) <= 12 and (int(first) > 12 or mark == ".") for first, mark, second, *_ in dates)


def oldest_first(paths: Collection[str]) -> list[str]:
    dates = dates_in(paths)
    return sorted(paths, key=lambda path: (dates[path], path_order(path)))


def path_order(path: str) -> tuple[list[str | int], str]:
    """Sorts later exports last: `a (1).csv` after `a.csv`, and `a10.csv` after `a9.csv`."""
    parts = re.split(r"([0-9]+)", re.sub(r"(\.[a-z]\w*)+$", "", path.lower()))
    return [int(part) if position % 2 else part for position, part in enumerate(parts)], path


def has_order(paths: Collection[str]) -> bool:
    """Whether the names say which file is the later: by their dates, or by their numbers alone."""
    ordered, dates = oldest_first(paths), dates_in(paths)
    is_settled = any(int(found[2]) > 12 for path in paths for found in _YEAR_LAST.findall(path))
    if not is_settled and ordered != sorted(ordered, key=lambda path: _date(path.lower(), True)):
        return False
    for earlier, later in pairwise(ordered):
        one, other = dates[earlier], dates[later]
        if one and other and one != other:
            # With no year, December may be the one before January.
            if one[0] == 0 and (other[0] > 0 or other[1] - one[1] > 6):
                return False
        elif _words(earlier) != _words(later):
            return False
    return True


def year_first_date(path: str) -> Date:
    """The last such date, so that a file's name outranks its folders'."""
    found = [[int(part) for part in parts if part] for parts in _YEAR_FIRST.findall(path.lower())]
    return next((tuple(parts) for parts in reversed(found) if 1 <= parts[1] <= 12), ())


def _date(path: str, day_first: bool) -> Date:
    if found := _YEAR_LAST.findall(path):
        first, _, second, year, *time = found[-1]
        month, day = (second, first) if day_first and int(second) <= 12 else (first, second)
        return tuple(int(part) for part in (year, month, day, *time) if part)
    if date := year_first_date(path):
        return date
    if found := _YEAR_AND_MONTH.findall(path):
        return tuple(map(int, found[-1]))
    if found := _NAMED_MONTH.findall(path):
        before, name, after = found[-1]
        month = next(number for number, pattern in enumerate(MONTHS, 1) if re.fullmatch(pattern, name))
        year = [0, *re.findall(rf"{_YEAR}(?!\d)", path)][-1]
        # Of the two numbers in `15-Jan-25`, the second is the year.
        return int(year) or (2000 + int(after) if before and after else 0), month, int(before or after or 0)
    return ()


def _words(path: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", "".join(part for part in path_order(path)[0] if isinstance(part, str)))
