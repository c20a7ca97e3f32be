"""An entity's identifiers, how they hang together, and what was kept out."""

import heapq
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from duckdb import DuckDBPyConnection

from nexus_assets.api.keys import among
from nexus_assets.api.links import Edge, Identifier, Node, by_end, edges_around, nodes_by_key, shared_among
from nexus_assets.api.naming import Entity, entities_by_key
from nexus_assets.api.paging import Page, Window
from nexus_assets.api.wording import refusal, why_shared


@dataclass(frozen=True)
class HeldIdentifier(Identifier):
    strength: str
    sources: list[str]
    first_seen_at: datetime | None
    last_seen_at: datetime | None
    shared: str | None
    """Why it counts as shared, if it does."""


@dataclass(frozen=True)
class Link:
    anchor: Identifier
    identifier: Identifier
    is_override: bool
    score: float | None
    """For a link that matching made."""


@dataclass(frozen=True)
class Conflict:
    """A link from one of the entity's identifiers that was not followed."""

    identifier: Identifier
    other: Identifier
    other_entity: Entity | None
    rule: str
    reason: str
    is_other_shared: bool


@dataclass(frozen=True)
class Identity:
    """The lists stop at a limit, and the counts do not."""

    identifiers: Page[HeldIdentifier]
    """The strongest first. Each of the others links to one before it."""
    counts: dict[str, int]
    """Identifiers by type."""
    links: list[Link]
    """Those between listed identifiers."""
    conflicts: Page[Conflict]
    conflict_count: int

    @property
    def count(self) -> int:
        return sum(self.counts.values())


def read_identity(db: DuckDBPyConnection, keys: Sequence[int], is_resolved: bool, window: Window) -> Identity:
    """The identity of the entity that has these identifiers."""
    members = nodes_by_key(db, keys)
    edges = edges_around(db, keys, is_resolved)
    followed = [edge for edge in edges if edge.rule is None]
    listed = {key: members[key] for key in _representatives(members, followed, window.end)[window.offset :]}
    leaving = [edge for edge in edges if edge.anchor_key not in members or edge.identifier_key not in members]
    ends = [(key, edge.other(key), edge) for edge in window.of(leaving) for key in edge[:2] if key in members]

    others = nodes_by_key(db, [other for _, other, _ in ends]) if ends else {}
    nodes = members | others
    owners = entities_by_key(db, {node.entity_key for node in others.values() if node.entity_key is not None})
    shared = shared_among(db, nodes)
    seen = _sightings(db, listed)
    identifiers = [
        HeldIdentifier(
            node.identifier.identifier_type,
            node.identifier.identifier_value,
            node.strength,
            *seen[key],
            shared=why_shared(shared[key]) if key in shared else None,
        )
        for key, node in listed.items()
    ]
    conflicts = [
        Conflict(
            members[own].identifier,
            others[other].identifier,
            owners.get(others[other].entity_key or 0),
            edge.rule or "",
            refusal(edge, nodes, shared) or "",
            other in shared,
        )
        for own, other, edge in ends
    ]
    return Identity(
        identifiers=Page(identifiers, len(members), window.offset),
        counts=dict(Counter(node.identifier.identifier_type for node in members.values())),
        links=[
            Link(
                members[edge.anchor_key].identifier,
                members[edge.identifier_key].identifier,
                edge.is_override,
                edge.score,
            )
            for edge in followed
            if edge.anchor_key in listed and edge.identifier_key in listed
        ],
        conflicts=Page(conflicts, len(leaving), window.offset),
        conflict_count=len(leaving),
    )


def _representatives(members: Mapping[int, Node], followed: Sequence[Edge], limit: int) -> list[int]:
    """A connected choice of identifiers that starts at the strongest and takes from each type in turn."""
    turns: Counter[str] = Counter()
    order = {}
    for position, (key, node) in enumerate(members.items()):
        turns[node.identifier.identifier_type] += 1
        order[key] = (turns[node.identifier.identifier_type], position, key)
    edges = by_end(followed)
    chosen: dict[int, Node] = {}
    frontier = [min(order.values())]
    while frontier and len(chosen) < limit:
        if (key := heapq.heappop(frontier)[2]) not in chosen:
            chosen[key] = members[key]
            for edge in edges.get(key, ()):
                heapq.heappush(frontier, order[edge.other(key)])
    return list(chosen)


def _sightings(
    db: DuckDBPyConnection, keys: Collection[int]
) -> dict[int, tuple[list[str], datetime | None, datetime | None]]:
    rows = db.execute(f"""
        select identifier_key, list(source order by source), min(first_seen_at), max(last_seen_at)
        from work.sightings where identifier_key in {among(keys)} group by identifier_key
    """).fetchall()
    return {key: (sources, first, last) for key, sources, first, last in rows}
