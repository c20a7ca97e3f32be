"""Turn calendars into meetings. A source's files are read together, since one may move or cancel another's meeting."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, tzinfo
from hashlib import md5
from typing import Any
from zoneinfo import ZoneInfo

from icalendar import Component

from nexus_assets.errors import NexusError
from nexus_assets.sources.connectors.calendar_files import UNREADABLE, read_calendars
from nexus_assets.sources.connectors.conversations import Conversation, Found, Participant, participant
from nexus_assets.sources.connectors.recurrence import instant, occurrences, values
from nexus_assets.sources.connectors.streams import EXCERPT_LENGTH, Rejection
from nexus_assets.sources.formats.batches import File

MAX_MEETINGS = 1_000_000

_TIMES = ("DTSTART", "RECURRENCE-ID", "RDATE", "EXDATE")
_STAMPS = ("LAST-MODIFIED", "DTSTAMP", "CREATED")
# An answer to an invitation repeats the meeting with one attendee alone.
_ANSWERS = ("REPLY", "COUNTER", "DECLINECOUNTER", "REFRESH")


@dataclass(frozen=True)
class _Version:
    """A VEVENT, and where it was found."""

    event: Component
    file: File
    zone: tzinfo


@dataclass
class _Series:
    """The newest version of a meeting, and of each occurrence that differs from it, by the time that it replaces."""

    versions: dict[str | None, _Version] = field(default_factory=dict)
    written_at: datetime | None = None
    """The date of the newest file that has it."""


def read_meetings(files: Sequence[File], encoding: str | None, zone: tzinfo, sizes: dict[int, int]) -> Iterator[Found]:
    """The meetings in some files, oldest file first: one for each occurrence, and what could not be used.

    Fills `sizes` with how many entries each file has, by its key. Those that a later file replaces count too.
    """
    by_uid, uids = defaultdict[str, _Series](_Series), dict[str, str]()
    for file in files:
        calendars, rejections = read_calendars(file, encoding, uids)
        sizes[file.key] = len(rejections) + sum(len(calendar.walk("VEVENT")) for calendar in calendars)
        yield from ((file.key, rejection) for rejection in rejections)
        for calendar in calendars:
            yield from _gather(by_uid, calendar, file, zone)
    counts = Counter[File]()
    for uid, series in by_uid.items():
        for file, found in _meetings(f"google_calendar:{uid}", series):
            counts[file] += 1
            if counts[file] > MAX_MEETINGS:
                raise NexusError(f"it has more than {MAX_MEETINGS:,} meetings; split it", place=file.name)
            yield file.key, found


def _gather(by_uid: dict[str, _Series], calendar: Component, file: File, zone: tzinfo) -> Iterator[Found]:
    """Keep those of a calendar's events that are the newest so far, and reject those that cannot be read."""
    with suppress(KeyError, OSError, ValueError):
        zone = ZoneInfo(str(calendar["X-WR-TIMEZONE"]))
    method = str(calendar.get("METHOD")).upper()
    events = [] if method in _ANSWERS else calendar.walk("VEVENT")
    written_at = max((stamp for event in events for stamp in _stamps(event)), default=None)
    for event in events:
        uid = None
        try:
            event["UID"] = uid = str(next(iter(values(event, "UID")), "")) or md5(event.to_ical()).hexdigest()
            if method == "CANCEL":
                event["STATUS"] = "CANCELLED"
            _check_times(event)
            series, replaced = by_uid[uid], _replaced_time(event)
            if replaced not in series.versions or not _is_older(event, series.versions[replaced].event):
                series.versions[replaced] = _Version(event, file, zone)
            series.written_at = max(filter(None, [series.written_at, written_at]), default=None)
        except UNREADABLE as error:
            yield file.key, _rejection(uid and f"google_calendar:{uid}", error)


def _is_older(event: Component, other: Component) -> bool:
    """By SEQUENCE, and then by when each was changed. A bare cancellation has neither, and goes by its file."""
    sequences = [int(each.get("SEQUENCE", 0)) for each in (event, other) if "SEQUENCE" in each or "DTSTART" in each]
    if len(set(sequences)) == 2:
        return sequences[0] < sequences[1]
    mine, theirs = (next(_stamps(each), None) for each in (event, other))
    return bool(mine and theirs and mine < theirs)


def _meetings(event_id: str, series: _Series) -> list[tuple[File, Conversation | Rejection]]:
    versions = series.versions
    if not versions or (None in versions and _is_cancelled(versions[None].event)):
        return []
    main = versions.get(None) or next(iter(versions.values()))
    try:
        found = occurrences([each.event for each in versions.values() if "DTSTART" in each.event], series.written_at)
        given_by = [(versions.get(_replaced_time(event), main), event) for event in found]
        return [
            (version.file, _meeting(event, event_id, version.zone))
            for version, event in given_by
            if not (_is_cancelled(event) or _is_cancelled(version.event))
        ]
    except UNREADABLE as error:
        return [(main.file, _rejection(event_id, error))]
    except NexusError as error:
        raise error.at(main.file.name) from None


def _rejection(event_id: str | None, error: Exception) -> Rejection:
    return Rejection("unreadable meeting", value=str(error)[:EXCERPT_LENGTH], event_id=event_id)


def _is_cancelled(event: Component) -> bool:
    return str(event.get("STATUS")).upper() == "CANCELLED"


def _replaced_time(event: Component) -> str | None:
    """The time that the rule gave an occurrence, which stays its own when it is moved."""
    return _compact(event.get("RECURRENCE-ID").dt) if "RECURRENCE-ID" in event else None


def _stamps(event: Component) -> Iterator[datetime]:
    for name in _STAMPS:
        # Left out when unreadable: it only helps to date the file.
        with suppress(*UNREADABLE):
            yield instant(event.get(name).dt, UTC)


def _check_times(event: Component) -> None:
    """Refuse what the parser lets through: no start, a broken rule or an unknown zone."""
    if "DTSTART" not in event and not _is_cancelled(event):
        raise ValueError("no DTSTART")
    for name, problem in event.errors:
        if name in (*_TIMES, "RRULE", "EXRULE"):
            raise ValueError(f"{name}: {problem}")
    for written in (value for name in _TIMES for value in values(event, name)):
        time = getattr(written, "dts", [written])[0].dt
        if isinstance(time, datetime) and time.tzinfo is None and "TZID" in written.params:
            raise ValueError(f"unknown time zone {written.params['TZID']}")


def _meeting(event: Component, event_id: str, zone: tzinfo) -> Conversation:
    start = event.get("DTSTART").dt
    if replaced := _replaced_time(event):
        event_id += f":{replaced}"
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
