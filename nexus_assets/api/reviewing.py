"""The queue of pairs that a person should look at: are these two entities the same, or different?"""

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from nexus_assets.api.comparing import Field, compare, read_values
from nexus_assets.api.deciding import override_between
from nexus_assets.api.finding import strongest
from nexus_assets.api.links import Edge, Identifier, nodes_by_key
from nexus_assets.api.matching import Evidence, parse_evidence
from nexus_assets.api.naming import Entity, entities_by_key
from nexus_assets.api.paging import Page
from nexus_assets.api.wording import refusal
from nexus_assets.identity.overrides import Override
from nexus_assets.quoting import literals

_CONFLICTS = """
    select
        least(anchors.entity_key, linked.entity_key) as a_key,
        greatest(anchors.entity_key, linked.entity_key) as b_key,
        list((refused.anchor_key, refused.identifier_key, rule, conflicting_type) order by refused.identifier_key)
            as links
    from work.refused_links as refused
    inner join work.identifier_entities as anchors on refused.anchor_key = anchors.identifier_key
    inner join work.identifier_entities as linked on refused.identifier_key = linked.identifier_key
    where anchors.entity_key != linked.entity_key and rule != 'override'
    group by all
"""
_CANDIDATES = """
    select
        least(one.entity_key, other.entity_key) as a_key,
        greatest(one.entity_key, other.entity_key) as b_key,
        score, evidence,
        one.entity_key > other.entity_key as is_turned
    from work.scored_pairs
    inner join work.identifier_entities as one on scored_pairs.a_key = one.identifier_key
    inner join work.identifier_entities as other on scored_pairs.b_key = other.identifier_key
    where not is_match
"""


class Place(NamedTuple):
    """Where a pair stands in the queue. Unlike a count, it stays true while pairs before it are decided."""

    doubt: float
    """One less the score, so that the likeliest come first, and conflicts that have no score last."""
    a_key: int
    b_key: int


@dataclass(frozen=True)
class RefusedLink:
    anchor: Identifier
    identifier: Identifier
    rule: str
    reason: str


@dataclass(frozen=True)
class Pair:
    place: Place
    a: Entity
    b: Entity
    merge: Override
    """The line that would make them one, between their strongest identifiers."""
    fields: list[Field]
    refused_links: list[RefusedLink]
    score: float | None
    weights: list[Evidence]


def read_queue(db: DuckDBPyConnection, decided: Collection[Override], after: Place | None, limit: int) -> Page[Pair]:
    """The next pairs that no override speaks of. The total is of all such pairs, and the offset of those passed."""
    db.execute(f"""
        create or replace temp table queue as
        select 1 - coalesce(score, 0) as doubt, a_key, b_key, coalesce(links, []), score, evidence, is_turned
        from (from ({_CONFLICTS}) full join ({_CANDIDATES}) using (a_key, b_key))
        anti join ({_decided_pairs(decided)}) using (a_key, b_key)
    """)
    is_ahead = f"(doubt, a_key, b_key) > ('{after.doubt!r}'::double, {after.a_key}, {after.b_key})" if after else "true"
    [(total, ahead)] = db.execute(f"select count(*), count(*) filter ({is_ahead}) from queue").fetchall()
    rows = db.execute(f"from queue where {is_ahead} order by doubt, a_key, b_key limit {limit}").fetchall()
    if not rows:
        return Page([], total, total)
    keys = {key for row in rows for key in row[1:3]}
    entities, heads, values = entities_by_key(db, keys), strongest(db, keys), read_values(db, keys)
    nodes = nodes_by_key(db, {key for row in rows for link in row[3] for key in link[:2]})
    pairs = []
    for doubt, *ends, links, score, evidence, is_turned in rows:
        # The sides are in the order in which the evidence gives their values.
        a_key, b_key = reversed(ends) if is_turned else ends
        refused = [
            RefusedLink(
                nodes[anchor_key].identifier,
                nodes[identifier_key].identifier,
                rule,
                refusal(Edge(anchor_key, identifier_key, None, False, rule, conflicting_type), nodes, {}) or "",
            )
            for anchor_key, identifier_key, rule, conflicting_type in links
        ]
        merge = override_between("merge", heads[a_key], heads[b_key])
        fields = compare(values[a_key], values[b_key])
        weights = parse_evidence(evidence or "[]")
        pairs.append(
            Pair(Place(doubt, *ends), entities[a_key], entities[b_key], merge, fields, refused, score, weights)
        )
    return Page(pairs, total, total - ahead)


def _decided_pairs(decided: Collection[Override]) -> str:
    ends = ", ".join(f"({number}, {literals(end)})" for number, each in enumerate(decided) for end in each.ends)
    if not ends:
        return "select 0 as a_key, 0 as b_key where false"
    return f"""
        select min(entity_key) as a_key, max(entity_key) as b_key
        from (values {ends}) as ends (number, entity_type, identifier_type, identifier_value)
        inner join work.identifiers using (entity_type, identifier_type, identifier_value)
        inner join work.identifier_entities using (identifier_key)
        group by number
    """
