"""Identifiers, and the links around them that were and were not followed."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from nexus_assets.api.keys import among


@dataclass(frozen=True)
class Identifier:
    identifier_type: str
    identifier_value: str

    @property
    def label(self) -> str:
        return f"{self.identifier_type}:{self.identifier_value}"


class Node(NamedTuple):
    """An identifier, and its place in the warehouse. `entity_key` is None if it belongs to no entity."""

    key: int
    entity_key: int | None
    identifier: Identifier
    strength: str


class Edge(NamedTuple):
    """A link, a manual merge or a match. `rule` is what stopped it, and None if it was followed."""

    anchor_key: int
    identifier_key: int
    first_seen_at: datetime | None
    is_override: bool
    rule: str | None
    conflicting_type: str | None
    score: float | None = None
    """For a match."""

    def other(self, key: int) -> int:
        return self.anchor_key if key == self.identifier_key else self.identifier_key


class Sharing(NamedTuple):
    """Why an identifier is shared."""

    linked_type: str
    linked_count: int
    max_shared: int


def member_keys(db: DuckDBPyConnection, entity_keys: Collection[int]) -> list[int]:
    found = db.execute(f"select identifier_key from work.identifier_entities where entity_key in {among(entity_keys)}")
    return [key for (key,) in found.fetchall()]


def cluster_keys(db: DuckDBPyConnection, keys: Collection[int]) -> list[int]:
    """These identifiers, and all that links would join to them if none were refused."""
    found = db.execute(f"""
        select identifier_key from work.identifier_entities
        where cluster_key in (select cluster_key from work.identifier_entities where identifier_key in {among(keys)})
    """)
    return [key for (key,) in found.fetchall()]


def nodes_by_key(db: DuckDBPyConnection, keys: Collection[int]) -> dict[int, Node]:
    """These identifiers, strongest first."""
    rows = db.execute(f"""
        select identifier_key, placed.entity_key, identifier_type, identifier_value, strength
        from work.identifiers
        left join (
            select identifier_key, entity_key from work.identifier_entities where identifier_key in {among(keys)}
        ) as placed using (identifier_key)
        where identifier_key in {among(keys)}
        order by rank, identifier_value
    """).fetchall()
    return {key: Node(key, entity, Identifier(name, value), strength) for key, entity, name, value, strength in rows}


def shared_among(db: DuckDBPyConnection, keys: Collection[int]) -> dict[int, Sharing]:
    """Those of these identifiers that are shared."""
    rows = db.execute(f"""
        select identifier_key, linked_type, linked_count, max_shared
        from work.shared_identifiers where identifier_key in {among(keys)}
    """).fetchall()
    return {key: Sharing(*rest) for key, *rest in rows}


def edges_around(db: DuckDBPyConnection, keys: Collection[int], is_resolved: bool) -> list[Edge]:
    """Every link, manual merge and match with an end among these identifiers, oldest first."""
    touches = "(anchor_key in (from chosen) or identifier_key in (from chosen))"
    rows = db.execute(f"""
        with chosen as materialized {among(keys)},
        touching as (
            select anchor_key, identifier_key, min(first_seen_at) as first_seen_at
            from (
                from work.record_links union all from work.replacement_links union all by name from work.variant_links
            )
            where {touches}
            group by all
        ),
        merges as (
            select a_key as anchor_key, b_key as identifier_key from work.override_links where action = 'merge'
        ),
        matches as (select a_key as anchor_key, b_key as identifier_key, score from work.scored_pairs where is_match),
        shared as (select identifier_key from work.shared_identifiers)
        select
            anchor_key, identifier_key, first_seen_at, false as is_override,
            case
                when {not is_resolved} then 'unresolved'
                when anchor_key in (from shared) or identifier_key in (from shared) then 'shared_identifier'
                else refused.rule
            end,
            refused.conflicting_type,
            null::double as score
        from touching
        left join work.refused_links as refused using (anchor_key, identifier_key)
        union all
        select anchor_key, identifier_key, null, true, null, null, null from merges where {touches}
        union all
        select anchor_key, identifier_key, null, false, null, null, score from matches where {touches}
        order by first_seen_at nulls last, anchor_key, identifier_key, is_override, score
    """).fetchall()
    return list(map(Edge._make, rows))


def by_end(edges: Collection[Edge]) -> dict[int, list[Edge]]:
    """The edges at each identifier."""
    ends: dict[int, list[Edge]] = {}
    for edge in edges:
        ends.setdefault(edge.anchor_key, []).append(edge)
        ends.setdefault(edge.identifier_key, []).append(edge)
    return ends
