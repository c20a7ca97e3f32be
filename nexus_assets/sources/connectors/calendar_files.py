"""Parse a calendar file: iCalendar (RFC 5545), or the Google Calendar API's JSON."""

import re
from io import BytesIO

from icalendar import Calendar, Component
from icalendar.timezone import tzp

from nexus_assets.errors import NexusError
from nexus_assets.sources.connectors.calendar_api import calendar_from_api
from nexus_assets.sources.connectors.recurrence import values
from nexus_assets.sources.connectors.streams import EXCERPT_LENGTH, Rejection, holds_json, json_objects, opened
from nexus_assets.sources.formats.batches import File
from nexus_assets.sources.formats.encodings import encoding_of

MAX_CALENDAR_BYTES = 200_000_000
UNREADABLE = (ArithmeticError, AttributeError, LookupError, OSError, RecursionError, TypeError, ValueError)
"""What the iCalendar libraries raise for a value that makes no sense."""

_FOLD = re.compile(rb"(?:\r\n?|\n)[ \t]")
_TRAILING_SPACE = re.compile(r"(?<![ \t])[ \t]+(?=\n)")
_RULE = re.compile(r"^((?:RRULE|EXRULE)(?:;[^:\n]*)?:)(.*)\n", re.MULTILINE | re.IGNORECASE)


def read_calendars(file: File, encoding: str | None, uids: dict[str, str]) -> tuple[list[Component], list[Rejection]]:
    """A file's calendars. `uids` has the UID for each of the API's ids in earlier files, and gains this file's."""
    if not holds_json(file):
        return _parse(file, _unfolded_text(file, encoding)), []
    with opened(file, encoding) as (first, lines):
        calendar, rejections = calendar_from_api(json_objects(first, lines), uids)
    return [calendar], rejections


def _unfolded_text(file: File, declared: str | None) -> str:
    with file.open() as stream:
        content = stream.read(MAX_CALENDAR_BYTES + 1)
    if len(content) > MAX_CALENDAR_BYTES:
        raise NexusError(f"it is over the limit of {MAX_CALENDAR_BYTES:,} bytes. Split it.", place=file.name)
    # A line may be folded inside a character, so it is unfolded before it is decoded.
    content = _FOLD.sub(b"", content)
    with file.decoding(encoding := encoding_of(file.name, BytesIO(content), declared)):
        return re.sub(_FOLD.pattern.decode(), "", content.decode(encoding))


def _parse(file: File, text: str) -> list[Component]:
    text = re.sub("\r\n?", "\n", text).strip("\ufeff\x1a \t\n")
    if not text[:15].upper().startswith("BEGIN:VCALENDAR"):
        cause = "not an iCalendar file, which starts with BEGIN:VCALENDAR, nor Calendar API JSON"
        raise NexusError(cause, place=file.name)
    if not text[-13:].upper().endswith("END:VCALENDAR"):
        raise NexusError("it does not end with END:VCALENDAR, so it may have been cut short", place=file.name)
    # Forgets the zones that earlier files defined, which may have the same names as this one's.
    tzp.use_zoneinfo()
    try:
        text = _RULE.sub(_tidy_rule, _TRAILING_SPACE.sub("", text))
        calendars: list[Component] = list(Calendar.from_ical(text.encode(), multiple=True))
        for zone in (zone for calendar in calendars for zone in calendar.walk("VTIMEZONE")):
            _check_zone(zone)
        return calendars
    except UNREADABLE as error:
        raise NexusError("not valid iCalendar ({})", place=file.name, values=[str(error)[:EXCERPT_LENGTH]]) from None


def _check_zone(zone: Component) -> None:
    """To place one time, the library lists every change of the clocks since the zone's first, often in 1601."""
    for rule in (rule for part in zone.subcomponents for rule in values(part, "RRULE")):
        is_several = any(len(rule.get(name, ())) > 1 for name in ("BYHOUR", "BYMINUTE", "BYSECOND"))
        if rule.get("FREQ") != ["YEARLY"] or rule.get("INTERVAL", [1])[0] < 1 or is_several:
            raise ValueError(f"the rule of the time zone {zone.get('TZID')} does not repeat yearly")


def _tidy_rule(found: re.Match[str]) -> str:
    """Exchange writes `BYDAY=MO, TU`, and some programs write an empty rule for a meeting that does not repeat."""
    rule = "".join(found[2].split())
    return f"{found[1]}{rule}\n" if rule else ""
