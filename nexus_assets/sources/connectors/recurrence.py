"""List the occurrences of a series, up to a horizon that comes from the file and never from the clock."""

from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from itertools import islice, takewhile
from typing import Any

import recurring_ical_events
from dateutil.rrule import rrulestr
from icalendar import Calendar, Component, vRecur

from nexus_assets.errors import NexusError

MAX_OCCURRENCES = 20_000
MAX_RULES = 5
ENDLESS_RULE_HORIZON = timedelta(days=30)
ENDING_RULE_HORIZON = timedelta(days=2 * 365)

_CALENDAR_CYCLE_YEARS = 400


def values(event: Component, name: str) -> list[Any]:
    """The values of a property that may be absent or repeated."""
    found = event.get(name, [])
    return found if isinstance(found, list) else [found]


def instant(written: date, zone: tzinfo) -> datetime:
    """A date or a time in UTC. One with no zone of its own is in `zone`."""
    moment = written if isinstance(written, datetime) else datetime.combine(written, time())
    return moment.replace(tzinfo=moment.tzinfo or zone).astimezone(UTC)


def occurrences(versions: Sequence[Component], written_at: datetime | None) -> list[Component]:
    """The occurrences of the events that share a UID. Those of a series have a RECURRENCE-ID."""
    if not any(name in event for event in versions for name in ("RRULE", "RDATE", "RECURRENCE-ID")):
        return list(versions)

    starts = [instant(event.get("DTSTART").dt, UTC) for event in versions]
    extra = [day.dt for event in versions for days in values(event, "RDATE") for day in days.dts]
    starts += [instant(day[0] if isinstance(day, tuple) else day, UTC) for day in extra]
    calendar, excluded = Calendar(), set[date]()
    for event in versions:
        if len(values(event, "RRULE") + values(event, "EXRULE")) > MAX_RULES:
            raise ValueError(f"it has more than {MAX_RULES} rules")
        start = instant(event.get("DTSTART").dt, UTC)
        for rule in values(event, "RRULE"):
            _cut_at_horizon(event, rule, max(start, written_at or start))
        excluded.update(_take_exclusions(event, max(*starts, written_at or start) + ENDING_RULE_HORIZON))
        calendar.add_component(event)
    # Every rule ends now, so the span only has to be wide enough.
    stop = max(*starts, written_at or starts[0]) + ENDING_RULE_HORIZON * 2
    found = recurring_ical_events.of(calendar).between(min(starts) - timedelta(days=2), stop)
    return [event for event in found if excluded.isdisjoint(_spellings(event.get("RECURRENCE-ID").dt))]


def _take_exclusions(event: Component, last: datetime) -> Iterator[date]:
    """Remove EXDATE and EXRULE, and give what they exclude. The library would drop a whole day for one time in it."""
    start = event.get("DTSTART").dt
    excluded = [day.dt for days in values(event, "EXDATE") for day in days.dts]
    excluded += [each for rule in values(event, "EXRULE") for each in _times(event, rule, last)]
    event.pop("EXDATE", None)
    event.pop("EXRULE", None)
    for each in excluded:
        if not isinstance(each, datetime):
            yield each
        else:
            yield instant(each, start.tzinfo or UTC) if isinstance(start, datetime) else each.date()


def _spellings(written: date) -> list[date]:
    """An occurrence is excluded by its time, or by its day."""
    return [instant(written, UTC), written.date()] if isinstance(written, datetime) else [written]


def _cut_at_horizon(event: Component, rule: vRecur, known_until: datetime) -> None:
    """Make a rule end at its horizon, unless it ends sooner, and refuse one that repeats too often."""
    horizon = ENDING_RULE_HORIZON if "COUNT" in rule or "UNTIL" in rule else ENDLESS_RULE_HORIZON
    count = len(_times(event, rule, known_until + horizon))
    if count:
        rule["COUNT"] = [count]
    else:
        rule.clear()
        rule.update(FREQ=["DAILY"], COUNT=[1])


def _times(event: Component, rule: vRecur, last: datetime) -> list[datetime]:
    """The local times that a rule gives, up to its UNTIL, which is taken out of it, or up to `last`."""
    written = event.get("DTSTART").dt
    zone = getattr(written, "tzinfo", None) or UTC
    if "UNTIL" in rule:
        until = rule.pop("UNTIL")[0]
        last = min(last, instant(until if isinstance(until, datetime) else datetime.combine(until, time.max), zone))
    start, last = instant(written, zone).astimezone(zone), last.astimezone(zone)
    text = rule.to_ical().decode()  # type: ignore[no-untyped-call]
    frequency = rule.get("FREQ", [None])[0]
    if frequency in ("SECONDLY", "MINUTELY") or (frequency == "HOURLY" and "BYSETPOS" in rule):
        raise ValueError(f"RRULE: {text} is too fine for a meeting")
    if rule.get("INTERVAL", [1])[0] < 1:
        raise ValueError("RRULE: INTERVAL must be at least 1")
    if last < start:
        return []
    # dateutil searches to the year 9999 for a day that never comes, such as 30 February. The calendar
    # repeats itself exactly, so counting in its last cycle gives the same answer and a short search.
    shift = (date.max.year - last.year) // _CALENDAR_CYCLE_YEARS * _CALENDAR_CYCLE_YEARS
    start, last = (moment.replace(year=moment.year + shift, tzinfo=None) for moment in (start, last))
    times = list(islice(takewhile(last.__ge__, rrulestr(text, dtstart=start)), MAX_OCCURRENCES + 1))
    if len(times) > MAX_OCCURRENCES:
        cause = f"the meeting {{}} repeats more than {MAX_OCCURRENCES:,} times; end or remove it"
        raise NexusError(cause, values=[repr(str(event["UID"]))])
    return [each.replace(year=each.year - shift) for each in times]
