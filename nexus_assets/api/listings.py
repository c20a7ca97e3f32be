"""The rows behind each count of the status, as lists that can be filtered."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from duckdb import DuckDBPyConnection

from nexus_assets.api.health import SIZES
from nexus_assets.api.links import Identifier, nodes_by_key
from nexus_assets.api.naming import entities_by_id, entities_by_key
from nexus_assets.api.paging import Page, Window, read_page
from nexus_assets.api.wording import moment
from nexus_assets.quoting import literal

Row = dict[str, Any]
Tally = list[tuple[dict[str, str], int]]
"""How many rows have each combination of facet values."""


@dataclass(frozen=True)
class Listing:
    """A column named `...entity_key` or `...entity_id` is given as an `Entity`, `identifier_key` as an `Identifier`."""

    title: str
    select: str
    columns: Mapping[str, str]
    """The headings of those to show."""
    facets: tuple[str, ...]
    """Columns with few values, to choose rows by."""
    order: str
    holds: str = ""
    """The condition that a row holds the text `{}`, which is in lower case; empty if the rows have no text."""
    conditions: Mapping[str, str] = field(default_factory=dict)
    """For a facet, a quicker condition than that it equals `{}`."""


_SIZE_BAND = " ".join(f"when identifiers >= {least} then '{band}'" for least, band in reversed(SIZES.items()))

LISTINGS = {
    "conflicts": Listing(
        "Conflicts",
        """select *, identifier_type || ':' || identifier_value as identifier,
            other_identifier_type || ':' || other_identifier_value as other_identifier
        from identity_conflicts""",
        {
            "rule": "Rule",
            "identifier": "Identifier",
            "entity_id": "Held by",
            "other_identifier": "Not linked to",
            "other_entity_id": "Held by",
        },
        ("rule", "entity_type", "identifier_type"),
        "rule, entity_type, identifier, other_identifier",
        "contains(lower(concat(identifier, ' ', other_identifier)), {})",
    ),
    "rejections": Listing(
        "Rejected values",
        "from rejected_rows",
        {
            "file": "File",
            "file_row": "Row",
            "field": "Field",
            "value": "Value",
            "reason": "Reason",
            "event_id": "Event",
        },
        ("reason", "source", "file", "field"),
        "file, file_row, field, value, reason, source, entity_type, event_id, occurrence",
        "contains(lower(concat(value, ' ', event_id, ' ', file)), {})",
    ),
    "changes": Listing(
        "Changes to ids",
        "select *, run_id as run from resolution_log",
        {"run": "Run", "action": "Change", "entity_id": "Entity", "previous_entity_id": "Earlier id"},
        ("run", "action", "entity_type"),
        "run desc, action, entity_id, previous_entity_id",
        "(contains(entity_id, {0}) or contains(previous_entity_id, {0}))",
    ),
    "relationships": Listing(
        "Relationships",
        """select a_key as a_entity_key, b_key as b_entity_key, relationship_type, source, established_at,
            if(is_active, 'active', 'ended') as state
        from work.scored_relationships""",
        {
            "a_entity_key": "Entity",
            "relationship_type": "Type",
            "b_entity_key": "With",
            "state": "State",
            "established_at": "Since",
            "source": "Source",
        },
        ("relationship_type", "state", "source"),
        "established_at desc nulls last, a_entity_key, b_entity_key, relationship_type",
    ),
    "events": Listing(
        "Events",
        "select *, date_trunc('month', occurred_at) as month from events",
        {"occurred_at": "When", "event_name": "Name", "event_id": "Event", "source": "Source"},
        ("source", "month", "event_type"),
        "occurred_at desc nulls last, event_id",
        "(contains(lower(event_name), {0}) or contains(lower(event_description), {0}))",
        {"month": "occurred_at >= {0} and occurred_at < {0}::timestamp + interval 1 month"},
    ),
    "identifiers": Listing(
        "Identifiers by source",
        "from work.sightings",
        {"identifier_key": "Identifier", "source": "Source", "mention_count": "Mentions", "last_seen_at": "Last seen"},
        ("source",),
        "last_seen_at desc nulls last, identifier_key, source",
        "identifier_key in (select identifier_key from work.identifiers where contains(lower(identifier_value), {}))",
    ),
    "sizes": Listing(
        "Entities by number of identifiers",
        f"""select entity_key, entity_type, coalesce(others, 0) + 1 as identifiers, case {_SIZE_BAND} end as size
        from work.live_entities
        left join (
            select entity_key, count(*) as others from work.identifier_entities
            where identifier_key != entity_key group by entity_key
        ) using (entity_key)""",
        {"entity_key": "Entity", "entity_type": "Type", "identifiers": "Identifiers"},
        ("size", "entity_type"),
        "identifiers desc, entity_key",
    ),
}


def read_tally(db: DuckDBPyConnection, listing: Listing) -> Tally:
    facets = ", ".join(listing.facets)
    rows = db.execute(f"select count(*), {facets} from ({listing.select}) group by all order by {facets}").fetchall()
    return [
        ({name: _text(value) for name, value in zip(listing.facets, values, strict=True) if value is not None}, count)
        for count, *values in rows
    ]


def _text(value: object) -> str:
    return moment(value) if isinstance(value, datetime) else str(value)


def choices(tally: Tally, facet: str, chosen: Mapping[str, str]) -> dict[str, int]:
    """A facet's values, each with the rows that choosing it would leave."""
    counts: Counter[str] = Counter({chosen[facet]: 0} if facet in chosen else {})
    for values, count in tally:
        if facet in values and all(values.get(name) == value for name, value in chosen.items() if name != facet):
            counts[values[facet]] += count
    return dict(counts)


def read_rows(
    db: DuckDBPyConnection, listing: Listing, tally: Tally, chosen: Mapping[str, str], text: str, window: Window
) -> Page[Row]:
    """The rows that have the chosen values of facets and hold the text."""
    total = sum(count for values, count in tally if chosen.items() <= values.items())
    if not total:
        return Page()
    conditions = [listing.conditions.get(name, name + " = {}").format(literal(value)) for name, value in chosen.items()]
    if has_text := bool(text.strip() and listing.holds):
        conditions.append(listing.holds.format(f"lower({literal(text.strip())})"))
    select = f"from ({listing.select}) where {' and '.join(conditions) or 'true'}"
    found = read_page(db, select, listing.order, window, ", ".join(listing.columns), None if has_text else total)
    rows = found.holding(dict(zip(listing.columns, row, strict=True)) for row in found)
    _name(db, rows, "entity_key", entities_by_key)
    _name(db, rows, "entity_id", entities_by_id)
    _name(db, rows, "identifier_key", _identifiers_by_key)
    return rows


def _identifiers_by_key(db: DuckDBPyConnection, keys: Collection[int]) -> dict[int, Identifier]:
    return {key: node.identifier for key, node in nodes_by_key(db, keys).items()}


def _name(
    db: DuckDBPyConnection, rows: list[Row], suffix: str, read: Callable[[DuckDBPyConnection, Any], Mapping[Any, Any]]
) -> None:
    """Replace the keys in some columns with what they stand for. An id that is no longer live stays as it is."""
    cells = [(row, column) for row in rows for column in row if column.endswith(suffix) and row[column] is not None]
    named = read(db, {row[column] for row, column in cells}) if cells else {}
    for row, column in cells:
        row[column] = named.get(row[column], row[column])
