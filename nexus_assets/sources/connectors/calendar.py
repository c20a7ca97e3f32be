"""Read meetings from iCalendar files (RFC 5545) or from the Google Calendar API's JSON."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, tzinfo
from hashlib import md5
from typing import Any
from zoneinfo import ZoneInfo

from icalendar import Calendar, Component
from icalendar.timezone import tzp

from nexus_assets.errors import NexusError
from nexus_assets.sources.connectors.calendar_api import calendar_from_api
from nexus_assets.sources.connectors.conversations import Conversation, Participant, participant
from nexus_assets.sources.connectors.recurrence import instant, occurrences, values
from nexus_assets.sources.connectors.streams import EXCERPT_LENGTH, Rejection, is_json, json_objects

MAX_MEETINGS = 1_000_000

_TIMES = ("DTSTART", "RECURRENCE-ID", "RDATE", "EXDATE")
# Except before a folded line, where it lies inside a value.
_TRAILING_SPACE = re.compile(rb"(?<![ \t])[ \t]+(?=\r?\n(?![ \t]))")
_STAMPS = ("DTSTAMP", "LAST-MODIFIED", "CREATED")


def read_meetings(first: bytes, lines: Iterator[bytes], zone: tzinfo) -> Iterator[Conversation | Rejection]:
    """The meetings in a file, one for each occurrence, and what in it could not be used."""
    if is_json(first):
        calendar, rejections = calendar_from_api(json_objects(first, lines))
        yield from rejections
        calendars: list[Component] = [calendar]
    elif first.upper().startswith(b"BEGIN:VCALENDAR"):
        calendars = _parse(b"".join(lines))
    else:
        raise NexusError("not an iCalendar file, which starts with BEGIN:VCALENDAR, nor Calendar API JSON")
    found = (meeting for calendar in calendars for meeting in _meetings(calendar, zone))
    for count, meeting in enumerate(found):
        if count == MAX_MEETINGS:
            raise NexusError(f"it has more than {MAX_MEETINGS:,} meetings; split it")
        yield meeting


def _parse(content: bytes) -> list[Component]:
    if not content.rstrip().upper().endswith(b"END:VCALENDAR"):
        raise NexusError("it does not end with END:VCALENDAR, so it may have been cut short")
    # Forgets the zones that earlier files defined, which may have the same names as this one's.
    tzp.use_zoneinfo()
    try:
        return list(Calendar.from_ical(_TRAILING_SPACE.sub(b"", content), multiple=True))
    except ValueError as error:
        raise NexusError("not valid iCalendar ({})", values=[str(error)[:EXCERPT_LENGTH]]) from None


def _meetings(calendar: Component, zone: tzinfo) -> Iterator[Conversation | Rejection]:
    with suppress(KeyError, OSError, ValueError):
        zone = ZoneInfo(str(calendar["X-WR-TIMEZONE"]))
    events = calendar.walk("VEVENT")
    written_at = max((stamp for event in events for stamp in _stamps(event)), default=None)
    series = defaultdict(list)
    for event in events:
        if not event.get("UID"):
            event["UID"] = md5(event.to_ical()).hexdigest()
        series[str(values(event, "UID")[0])].append(event)
    for uid, versions in series.items():
        event_id = f"google_calendar:{uid}"
        try:
            for version in versions:
                _check_times(version)
            yield from [
                _meeting(event, event_id, zone)
                for event in occurrences(versions, written_at)
                if str(event.get("STATUS")).upper() != "CANCELLED"
            ]
        except (AttributeError, OverflowError, TypeError, ValueError) as error:
            yield Rejection("unreadable meeting", value=str(error)[:EXCERPT_LENGTH], event_id=event_id)


def _stamps(event: Component) -> Iterator[datetime]:
    for name in _STAMPS:
        # Left out when unreadable: it only helps to date the file.
        with suppress(AttributeError, KeyError, OverflowError, TypeError, ValueError):
            yield instant(event.get(name).dt, UTC)


def _check_times(event: Component) -> None:
    """Refuse what the parser lets through: no start, a broken rule or an unknown zone."""
    if "DTSTART" not in event:
        raise ValueError("no DTSTART")
    for name, problem in event.errors:
        if name in (*_TIMES, "RRULE"):
            raise ValueError(f"{name}: {problem}")
    for written in (value for name in _TIMES for value in values(event, name)):
        time = getattr(written, "dts", [written])[0].dt
        if isinstance(time, datetime) and time.tzinfo is None and "TZID" in written.params:
            raise ValueError(f"unknown time zone {written.params['TZID']}")


def _meeting(event: Component, event_id: str, zone: tzinfo) -> Conversation:
    start = event.get("DTSTART").dt
    if "RECURRENCE-ID" in event:
        # The time that the rule gave, so an occurrence keeps its id when it is moved.
        event_id += f":{_compact(event.get('RECURRENCE-ID').dt)}"
    properties: dict[str, object] = {}
    if location := event.get("LOCATION"):
        properties["location"] = str(location)
    if not isinstance(start, datetime):
        properties["all_day"] = True
    with suppress(ValueError):
        properties["duration_minutes"] = round(event.duration.total_seconds() / 60)  # type: ignore[attr-defined]
    subject = str(event.get("SUMMARY", "")).strip() or None
    return Conversation(event_id, instant(start, zone), "meeting", subject, properties, _people(event))


def _compact(time: date) -> str:
    return f"{instant(time, UTC):%Y%m%dT%H%M%SZ}" if isinstance(time, datetime) else f"{time:%Y%m%d}"


def _people(event: Component) -> tuple[Participant, ...]:
    people: dict[str, Participant] = {}
    absent = set()
    for role in ("organizer", "attendee"):
        for address in values(event, role):
            person = participant(_email(address), str(address.params.get("CN", "")), role)
            if not _takes_part(address, person.email):
                absent.add(person.email)
            known = people.setdefault(person.email, person)
            people[person.email] = known._replace(name=known.name or person.name)
    return tuple(person for email, person in people.items() if email and email not in absent)


def _email(address: Any) -> str:
    scheme, _, rest = str(address).strip().partition(":")
    # Apple's calendars name people by a URN, and put the address in a parameter.
    return rest if scheme.lower() == "mailto" else str(address.params.get("EMAIL", address))


def _takes_part(address: Any, email: str) -> bool:
    """False for whoever said no or is only being kept informed, and for rooms and shared calendars."""
    answer, role, kind = (str(address.params.get(name)).upper() for name in ("PARTSTAT", "ROLE", "CUTYPE"))
    return not (
        answer in ("DECLINED", "DELEGATED")
        or role == "NON-PARTICIPANT"
        or kind in ("ROOM", "RESOURCE")
        or email.endswith(("@calendar.google.com", ".calendar.google.com"))
    )
