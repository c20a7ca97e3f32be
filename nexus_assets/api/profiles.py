"""Everything that is known about one entity."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time

from duckdb import DuckDBPyConnection

from nexus_assets.api.finding import Match
from nexus_assets.api.identity import Identity, read_identity
from nexus_assets.api.links import member_keys
from nexus_assets.api.naming import Entity, entities_by_key
from nexus_assets.api.paging import Page, Window
from nexus_assets.api.relationships import Relationship, read_relationships
from nexus_assets.api.timeline import Event, read_events, with_others
from nexus_assets.api.traits import State, Trait, read_states, read_traits
from nexus_assets.config.settings import Settings
from nexus_assets.errors import NexusError

When = str | date | datetime | None


@dataclass(frozen=True)
class Profile:
    """Each list but `traits` stops at a limit, and the counts say how many there are in all."""

    entity: Entity
    retired_id: str | None
    """The id that was asked for, if a merge has retired it."""
    at: datetime | None
    identity: Identity
    traits: list[Trait]
    states: Page[State]
    state_count: int
    relationships: Page[Relationship]
    relationship_count: int
    events: Page[Event]
    event_count: int


def read_profile(
    db: DuckDBPyConnection, settings: Settings, match: Match, at: datetime | None, window: Window, with_events: bool
) -> Profile:
    key, entity_id = match.entity_key, match.entity_id
    keys = member_keys(db, [key])
    states = read_states(db, entity_id, at, window) if settings.states else Page()
    relationships = read_relationships(db, key, entity_id, at, window)
    events = with_others(db, read_events(db, keys, at, window), key) if with_events else Page()
    return Profile(
        entities_by_key(db, [key])[key],
        match.retired_id,
        at,
        read_identity(db, keys, settings.is_resolved(match.entity_type), window),
        read_traits(db, settings, key, entity_id, at, window),
        states,
        states.total,
        relationships,
        relationships.total,
        events,
        events.total,
    )


def utc_time(when: When) -> datetime | None:
    """A time as the warehouse stores it. A day stands for its end, so that it includes all that happened on it."""
    if isinstance(when, str):
        when = _parse(when.strip())
    if isinstance(when, datetime):
        try:
            return when.astimezone(UTC).replace(tzinfo=None) if when.tzinfo else when
        except OverflowError:
            raise NexusError(f"{when.isoformat()} is outside the years 1 to 9999 in UTC. Choose another.") from None
    return datetime.combine(when, time.max) if when else None


def _parse(text: str) -> date:
    for kind in (date, datetime):
        with suppress(ValueError):
            return kind.fromisoformat(text)
    raise NexusError(f"{text!r} is not a date. Write it like 2025-03-31, or 2025-03-31T14:00 for a time in UTC.")
