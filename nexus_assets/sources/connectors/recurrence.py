"""List the occurrences of a series, up to a horizon that comes from the file and never from the clock."""

from collections.abc import Sequence
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from itertools import islice, takewhile
from typing import Any

import recurring_ical_events
from dateutil.rrule import rrulestr
from icalendar import Calendar, Component, vRecur

from nexus_assets.errors import NexusError

MAX_OCCURRENCES = 20_000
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
        return [max(reversed(versions), key=lambda event: int(event.get("SEQUENCE", 0)))]

    starts = [instant(event.get("DTSTART").dt, UTC) for event in versions]
    extra = [day.dt for event in versions for days in values(event, "RDATE") for day in days.dts]
    starts += [instant(day[0] if isinstance(day, tuple) else day, UTC) for day in extra]
    calendar = Calendar()
    for event in versions:
        start = instant(event.get("DTSTART").dt, UTC)
        for rule in values(event, "RRULE"):
            _cut_at_horizon(event, rule, max(start, written_at or start))
        calendar.add_component(event)
    # Every rule ends now, so the span only has to be wide enough.
    stop = max(*starts, written_at or starts[0]) + ENDING_RULE_HORIZON * 2
    return list(recurring_ical_events.of(calendar).between(min(starts) - timedelta(days=2), stop))


def _cut_at_horizon(event: Component, rule: vRecur, known_until: datetime) -> None:
    """Make a rule end at its horizon, unless it ends sooner, and refuse one that repeats too often."""
    written = event.get("DTSTART").dt
    zone = getattr(written, "tzinfo", None) or UTC
    last = known_until + (ENDING_RULE_HORIZON if "COUNT" in rule or "UNTIL" in rule else ENDLESS_RULE_HORIZON)
    if "UNTIL" in rule:
        until = rule.pop("UNTIL")[0]
        last = min(last, instant(until if isinstance(until, datetime) else datetime.combine(until, time.max), zone))
    count = _count(rule, instant(written, zone).astimezone(zone), last.astimezone(zone))
    if count > MAX_OCCURRENCES:
        raise NexusError(
            f"the meeting {{}} repeats more than {MAX_OCCURRENCES:,} times; end or remove it",
            values=[repr(str(event["UID"]))],
        )
    if count:
        rule["COUNT"] = [count]
    else:
        rule.clear()
        rule.update(FREQ=["DAILY"], COUNT=[1])


def _count(rule: vRecur, start: datetime, last: datetime) -> int:
    text = rule.to_ical().decode()  # type: ignore[no-untyped-call]
    frequency = rule.get("FREQ", [None])[0]
    if frequency in ("SECONDLY", "MINUTELY") or (frequency == "HOURLY" and "BYSETPOS" in rule):
        raise ValueError(f"RRULE: {text} is too fine for a meeting")
    if rule.get("INTERVAL", [1])[0] < 1:
        raise ValueError("RRULE: INTERVAL must be at least 1")
    if last < start:
        return 0
    # dateutil searches to the year 9999 for a day that never comes, such as 30 February. The calendar
    # repeats itself exactly, so counting in its last cycle gives the same answer and a short search.
    shift = (date.max.year - last.year) // _CALENDAR_CYCLE_YEARS * _CALENDAR_CYCLE_YEARS
    start, last = (moment.replace(year=moment.year + shift, tzinfo=None) for moment in (start, last))
    times = takewhile(last.__ge__, rrulestr(text, dtstart=start))
    return sum(1 for _ in islice(times, MAX_OCCURRENCES + 1))
