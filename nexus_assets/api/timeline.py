"""An entity's events, and who else took part in them."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from duckdb import DuckDBPyConnection

from nexus_assets.api.keys import among, among_texts, among_times
from nexus_assets.api.naming import Entity, entities_by_key
from nexus_assets.api.paging import Page, Window
from nexus_assets.errors import NexusError
from nexus_assets.quoting import literal

_OTHERS_LISTED = 5
_ROLES = "list_sort(list_filter(list(distinct role), lambda role: role is not null))"


@dataclass(frozen=True)
class Participant:
    entity: Entity
    roles: list[str]


@dataclass(frozen=True)
class Event:
    event_id: str
    occurred_at: datetime | None
    roles: list[str]
    source: str
    name: str | None = None
    """None if the entity's rows name an event that no source delivers."""
    type: str | None = None
    description: str | None = None
    value: float | None = None
    properties: str | None = None
    """As JSON."""
    participants: Page[Participant] = field(default_factory=Page)
    """In an entity's timeline, the first few of the others."""
    participant_count: int = 0


def read_events(db: DuckDBPyConnection, keys: Collection[int], at: datetime | None, window: Window) -> Page[Event]:
    """The events of the entity that has these identifiers, latest first and without participants."""
    is_past = f"coalesce(occurred_at <= {literal(at)}, true)" if at else "true"
    held_before = db.execute(
        f"select distinct identifier_key from work.event_holders where anchor_key in {among(keys)}"
    )
    used = among({*keys, *(key for (key,) in held_before.fetchall())})
    # The entity's rows of `entity_participants`, which itself cannot be filtered without reading every event id.
    rows = db.execute(f"""
        with anchored as (
            select mentions.* exclude (identifier_key), coalesce(anchor_key, identifier_key) as identifier_key
            from (from work.dated_identifiers where identifier_key in {used} and {is_past}) as mentions
            left join (from work.record_anchors where identifier_key in {used}) using (identifier_key, record_key)
        )
        select event_id, max(occurred_at) as seen_at, {_ROLES}, min(source), count(*) over ()
        from anchored
        anti join work.replaced_deliveries using (event_id, input_key)
        left join work.event_holders using (identifier_key, event_id)
        where event_id is not null and coalesce(anchor_key, identifier_key) in {among(keys)}
        group by event_id
        order by seen_at desc nulls last, event_id
        {window.sql}
    """).fetchall()
    details = _details(db, {row[0]: row[1] for row in rows})
    events = []
    for event_id, seen_at, roles, source, _ in rows:
        occurred_at, *rest = details.get(event_id, (None, source))
        events.append(Event(event_id, occurred_at or seen_at, roles, *rest))
    events.sort(key=lambda event: event.occurred_at or datetime.min, reverse=True)
    return Page(events, rows[0][-1] if rows else 0, window.offset)


def with_others(db: DuckDBPyConnection, events: Page[Event], own_key: int) -> Page[Event]:
    """An entity's events, each with the first few others who took part."""
    return events.holding(_with_participants(db, events, own_key, Window(_OTHERS_LISTED)))


def read_event(db: DuckDBPyConnection, event_id: str, window: Window, likely_time: datetime | None = None) -> Event:
    """One event, with a page of all who took part."""
    details = _details(db, {event_id: likely_time})
    occurred_at, *rest = details.get(event_id, (None, ""))
    [event] = _with_participants(db, [Event(event_id, occurred_at, [], *rest)], None, window)
    if not details and not event.participant_count:
        raise NexusError(f"No event has the id {event_id!r}.")
    return event


def _details(db: DuckDBPyConnection, likely_times: Mapping[str, datetime | None]) -> dict[str, tuple[Any, ...]]:
    details: dict[str, tuple[Any, ...]] = {}
    # An event nearly always has the time of the rows that name it, and a time is far quicker to find than an id.
    for condition in (f"occurred_at in {among_times(likely_times.values())}", "true"):
        if missing := likely_times.keys() - details.keys():
            rows = db.execute(f"""
                select event_id, occurred_at, source, event_name, event_type, event_description, value, properties
                from events where event_id in {among_texts(missing)} and {condition}
            """).fetchall()
            details |= {row[0]: row[1:] for row in rows}
    return details


def _with_participants(db: DuckDBPyConnection, events: list[Event], own_key: int | None, window: Window) -> list[Event]:
    if not events:
        return []
    rows = db.execute(f"""
        with parts as (
            select event_id, entity_key, {_ROLES} as roles
            from work.participations
            where event_id in {among_texts(event.event_id for event in events)}
            group by all
        )
        select
            event_id,
            count(*),
            list((entity_key, roles) order by roles, entity_key)[{window.offset + 1}:{window.end}]
        from parts where entity_key is distinct from {literal(own_key)}
        group by event_id
    """).fetchall()
    entities = entities_by_key(db, {key for *_, listed in rows for key, _ in listed})
    pages = {
        event_id: Page((Participant(entities[key], roles) for key, roles in listed), count, window.offset)
        for event_id, count, listed in rows
    }
    return [
        replace(event, participants=page, participant_count=page.total)
        for event in events
        for page in [pages.get(event.event_id, Page())]
    ]
