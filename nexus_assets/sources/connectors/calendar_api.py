"""Rewrite the Google Calendar API's events as iCalendar, so that both forms are read by the same rules."""

from collections.abc import Iterable
from datetime import date, datetime
from typing import Any
from zoneinfo import ZoneInfo

from icalendar import Calendar, Component, Event

from nexus_assets.errors import NexusError
from nexus_assets.sources.connectors.streams import EXCERPT_LENGTH, Rejection

NOT_MEETINGS = ("birthday", "focusTime", "fromGmail", "outOfOffice", "workingLocation")

_TEXTS = {"summary": "SUMMARY", "location": "LOCATION", "status": "STATUS", "sequence": "SEQUENCE"}


def calendar_from_api(
    objects: Iterable[dict[str, Any] | Rejection], uids: dict[str, str]
) -> tuple[Calendar, list[Rejection]]:
    """One calendar from events and pages of `events.list`, and the ones that could not be used.

    A cancellation may carry nothing but an id. `uids` has the UID for each id in earlier files, and gains these.
    """
    calendar, rejections, resources = Calendar(), [], []
    for found in objects:
        if isinstance(found, Rejection):
            rejections.append(found)
        elif isinstance(found.get("items"), list):
            resources += [item for item in found["items"] if isinstance(item, dict)]
            if found.get("timeZone"):
                calendar["X-WR-TIMEZONE"] = found["timeZone"]
        elif found.get("kind") != "calendar#events":
            resources.append(found)
    if resources and not any("start" in resource or _is_cancelled(resource) for resource in resources):
        raise NexusError("no object has a start, so these are not Calendar API events")

    uids |= {str(r.get("recurringEventId") or r.get("id")): str(r["iCalUID"]) for r in resources if "iCalUID" in r}
    for resource in resources:
        series = str(resource.get("recurringEventId") or resource.get("id") or "")
        try:
            if resource.get("eventType") not in NOT_MEETINGS:
                uid = uids.get(series, series) if series else resource.get("iCalUID")
                calendar.add_component(_event(resource, uid))
        except (ArithmeticError, AttributeError, LookupError, OSError, TypeError, ValueError) as error:
            rejections.append(Rejection("unreadable meeting", value=f"{series}: {error!r}"[:EXCERPT_LENGTH]))
    return calendar, rejections


def _is_cancelled(resource: dict[str, Any]) -> bool:
    return resource.get("status") == "cancelled"


def _event(resource: dict[str, Any], uid: str | None) -> Component:
    rules = "".join(f"{line}\n" for line in resource.get("recurrence") or ())
    event = Event.from_ical(f"BEGIN:VEVENT\n{rules}END:VEVENT\n") if rules else Event()
    event.add("UID", uid or "")
    for key, name in (("start", "DTSTART"), ("end", "DTEND"), ("originalStartTime", "RECURRENCE-ID")):
        if resource.get(key):
            event.add(name, _time(resource[key]))
    for key, name in _TEXTS.items():
        if resource.get(key):
            event.add(name, resource[key])
    if resource.get("updated"):
        event.add("LAST-MODIFIED", datetime.fromisoformat(resource["updated"]))
    invited = [("ATTENDEE", attendee) for attendee in resource.get("attendees") or ()]
    for name, person in (("ORGANIZER", resource.get("organizer") or {}), *invited):
        if person.get("email"):
            parameters = {
                "CN": person.get("displayName") or "",
                "PARTSTAT": person.get("responseStatus") or "",
                "CUTYPE": "RESOURCE" if person.get("resource") else "INDIVIDUAL",
            }
            event.add(name, f"mailto:{person['email']}", parameters)
    return event


def _time(written: dict[str, str]) -> date:
    if not written.get("dateTime"):
        return date.fromisoformat(written["date"])
    time = datetime.fromisoformat(written["dateTime"])
    if not written.get("timeZone"):
        return time
    # A rule repeats by the clocks of the named zone, which an offset alone would not follow.
    zone = ZoneInfo(written["timeZone"])
    return time.astimezone(zone) if time.tzinfo else time.replace(tzinfo=zone)
