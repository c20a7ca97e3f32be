"""Why two identifiers are one entity, or why they are not."""

import heapq
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from duckdb import DuckDBPyConnection

from nexus_assets.api.finding import Match
from nexus_assets.api.keys import among, among_times
from nexus_assets.api.links import (
    Edge,
    Identifier,
    by_end,
    cluster_keys,
    edges_around,
    member_keys,
    nodes_by_key,
    shared_among,
)
from nexus_assets.api.matching import Evidence, parse_evidence
from nexus_assets.api.naming import Entity, entities_by_key
from nexus_assets.api.paging import Page, Window
from nexus_assets.api.wording import moment, place, refusal
from nexus_assets.config.settings import Settings
from nexus_assets.prose import counted
from nexus_assets.quoting import literal, literals


@dataclass(frozen=True)
class Step:
    """One link of a chain, with the first record that shows it."""

    start: Identifier
    end: Identifier
    rule: str | None
    """What stopped the link; None if it was followed."""
    reason: str | None
    source: str | None = None
    file: str | None = None
    file_row: int | None = None
    """For a record that has no event to be found by."""
    event_id: str | None = None
    occurred_at: datetime | None = None
    note: str | None = None
    """For a manual merge, its note; for two variants, that they are."""
    score: float | None = None
    """For a link that matching made."""
    weights: list[Evidence] = field(default_factory=list)
    """What each field added to that score."""

    @property
    def evidence(self) -> str:
        """Where the link comes from, in a few words."""
        event = self.event_id and f"event {self.event_id}"
        time = moment(self.occurred_at) if self.occurred_at else None
        score = None if self.score is None else f"score {self.score:.2f}"
        where = place(self.file, self.file_row, None)
        return ", ".join(filter(None, [self.source, score, where, event, time, self.note]))


@dataclass(frozen=True)
class Merge:
    """The build that retired an id."""

    retired_id: str
    entity_id: str
    """The id that it was merged into then."""
    run_id: int
    merged_at: datetime

    @property
    def account(self) -> str:
        return f"{self.retired_id} was merged into {self.entity_id} by run {self.run_id}, at {moment(self.merged_at)}."


@dataclass(frozen=True)
class Explanation:
    a: Identifier
    b: Identifier
    entity_a: Entity
    entity_b: Entity
    is_same: bool
    rule: str | None
    """What keeps them apart; None if they are one, or if nothing links them."""
    summary: str
    steps: Page[Step]
    step_count: int
    merges: list[Merge]
    """For each retired id that was asked about."""


def explain(db: DuckDBPyConnection, settings: Settings, a: Match, b: Match, window: Window) -> Explanation:
    # The search always starts from the same end, so that the order of the two cannot change the answer.
    first, second = sorted((a, b), key=lambda match: match.identifier_key)
    chain = _chain(db, settings, first, second)
    rule, summary = _verdict(db, a, b, chain)
    entities = entities_by_key(db, {a.entity_key, b.entity_key})
    return Explanation(
        Identifier(a.identifier_type, a.identifier_value),
        Identifier(b.identifier_type, b.identifier_value),
        entities[a.entity_key],
        entities[b.entity_key],
        a.entity_key == b.entity_key,
        rule,
        summary,
        _steps(db, a, chain if a is first else chain[::-1], window),
        len(chain),
        _merges(db, {match.retired_id for match in (a, b) if match.retired_id}),
    )


def _verdict(db: DuckDBPyConnection, a: Match, b: Match, chain: Sequence[Edge]) -> tuple[str | None, str]:
    if a.identifier_key == b.identifier_key:
        return None, "The same entity: both name one identifier."
    if a.entity_key == b.entity_key:
        return None, f"The same entity, through {counted(len(chain), 'link')}."
    if a.entity_type != b.entity_type:
        return "entity_type", f"Different entities: the types {a.entity_type} and {b.entity_type} never merge."
    sides = [member_keys(db, [match.entity_key]) for match in (a, b)]
    if separations := _overrides(db, "separate", *sides):
        one, other, note = separations[0]
        return "override", f"Kept apart: overrides.csv separates {one} from {other}{f' ({note})' if note else ''}."
    if stopped := [edge for edge in chain if edge.rule]:
        # A separation of other entities is to blame only if the rules would otherwise have joined these two.
        edge = min(stopped, key=lambda edge: edge.rule == "override")
        ends = (edge.anchor_key, edge.identifier_key)
        return edge.rule, f"Kept apart: {refusal(edge, nodes_by_key(db, ends), shared_among(db, ends))}."
    scores = db.execute(f"""
        select score from work.scored_pairs
        where a_key in {among([*sides[0], *sides[1]])} and b_key in {among([*sides[0], *sides[1]])}
            and (a_key in {among(sides[0])}) != (b_key in {among(sides[0])})
    """).fetchall()
    doubt = f" Matching scores them {scores[0][0]:.2f}, and leaves them for review." if scores else ""
    return None, f"Different entities: no record links them.{doubt}"


def _merges(db: DuckDBPyConnection, retired_ids: Collection[str]) -> list[Merge]:
    if not retired_ids:
        return []
    rows = db.execute(f"""
        select retired.entity_id, coalesce(changes.entity_id, successor_id), retired_run, started_at
        from work.retired_ids as retired
        inner join work.runs on retired_run = runs.run_id
        left join work.id_changes as changes
            on (action, previous_entity_id, changes.run_id) = ('merge', retired.entity_id, retired_run)
        where retired.entity_id in ({literals(retired_ids)})
        order by all
    """).fetchall()
    return [Merge(*row) for row in rows]


def _chain(db: DuckDBPyConnection, settings: Settings, a: Match, b: Match) -> list[Edge]:
    """Links within the two entities first, and only then those of all that refusals have cut off from them."""
    if a.entity_type != b.entity_type or a.identifier_key == b.identifier_key:
        return []
    is_resolved = settings.is_resolved(a.entity_type)
    near = member_keys(db, {a.entity_key, b.entity_key})
    edges = edges_around(db, near, is_resolved)
    if a.entity_key == b.entity_key:
        edges = [edge for edge in edges if edge.rule is None]
    if chain := _shortest(edges, a.identifier_key, b.identifier_key):
        return chain
    return _shortest(edges_around(db, cluster_keys(db, near), is_resolved), a.identifier_key, b.identifier_key)


def _shortest(edges: Collection[Edge], start: int, goal: int) -> list[Edge]:
    """The path with the fewest stopped links, and then the fewest links."""
    ends = by_end(edges)
    reached: dict[int, Edge | None] = {}
    frontier: list[tuple[int, int, int, int, Edge | None]] = [(0, 0, 0, start, None)]
    pushed = 0
    while frontier and goal not in reached:
        stops, length, _, key, via = heapq.heappop(frontier)
        if key not in reached:
            reached[key] = via
            for edge in ends.get(key, ()):
                pushed += 1
                heapq.heappush(frontier, (stops + (edge.rule is not None), length + 1, pushed, edge.other(key), edge))
    path = []
    while via := reached.get(goal):
        path.append(via)
        goal = via.other(goal)
    return path[::-1]


def _steps(db: DuckDBPyConnection, start: Match, chain: Sequence[Edge], window: Window) -> Page[Step]:
    edges = window.of(chain)
    if not edges:
        return edges.holding([])
    nodes = nodes_by_key(db, {key for edge in edges for key in edge[:2]})
    shared = shared_among(db, nodes)
    links = [edge for edge in edges if not edge.is_override and edge.score is None]
    # Most records have one time, which leads straight to the right part of the table.
    evidence = _evidence(db, links, f"occurred_at in {among_times(edge.first_seen_at for edge in links)}")
    evidence |= _evidence(db, [edge for edge in links if edge[:2] not in evidence], "true")
    weights = _weights(db, [edge for edge in edges if edge.score is not None])
    key = start.identifier_key
    for edge in chain[: window.offset]:
        key = edge.other(key)
    steps = []
    for edge in edges:
        here, key = key, edge.other(key)
        step = Step(nodes[here].identifier, nodes[key].identifier, edge.rule, refusal(edge, nodes, shared))
        if edge.is_override:
            steps.append(replace(step, source="overrides.csv", note=_overrides(db, "merge", [here], [key])[0][2]))
        elif edge.score is not None:
            steps.append(replace(step, source="matching", score=edge.score, weights=weights[edge[:2]]))
        else:
            # No record is behind the link between two variants.
            steps.append(replace(step, **evidence.get(edge[:2], {"note": "two forms of one address, number or id"})))
    return edges.holding(steps)


def _weights(db: DuckDBPyConnection, matches: Collection[Edge]) -> dict[tuple[int, int], list[Evidence]]:
    anchors = among(edge.anchor_key for edge in matches)
    rows = db.execute(f"select a_key, b_key, evidence from work.scored_pairs where a_key in {anchors}").fetchall()
    return {(a_key, b_key): parse_evidence(text) for a_key, b_key, text in rows}


def _evidence(db: DuckDBPyConnection, links: Sequence[Edge], condition: str) -> dict[tuple[int, int], dict[str, Any]]:
    """Where to find the first record that holds both ends of each link, as fields of a `Step`."""
    if not links:
        return {}
    rows = db.execute(f"""
        with wanted (a_key, b_key) as (values {", ".join(f"({literals(edge[:2])})" for edge in links)}),
        mentions as materialized (
            from work.dated_identifiers anti join work.broken_records using (record_key)
            where identifier_key in {among({key for edge in links for key in edge[:2]})} and {condition}
        ),
        -- A record that a thousand events repeat would otherwise meet itself a million times.
        firsts as (
            from mentions
            qualify 1 = row_number() over (
                partition by identifier_key, record_key order by occurred_at nulls last, event_id, input_key, file_row
            )
        ),
        records as (
            select
                a_key, b_key, a.source, path as file, b.file_row,
                coalesce(b.event_id, a.event_id) as event_id,
                least(a.occurred_at, b.occurred_at) as occurred_at
            from wanted
            inner join firsts as a on a_key = a.identifier_key
            inner join firsts as b on b_key = b.identifier_key and a.record_key = b.record_key
            inner join work.inputs on b.input_key = inputs.input_key
        )
        select a_key, b_key, struct_pack(*columns(* exclude (a_key, b_key))) from records
        qualify 1 = row_number() over (
            partition by a_key, b_key order by occurred_at nulls last, source, event_id, file, file_row
        )
    """).fetchall()
    return {(a_key, b_key): fields for a_key, b_key, fields in rows}


def _overrides(
    db: DuckDBPyConnection, action: str, ones: Collection[int], others: Collection[int]
) -> list[tuple[str, str, str | None]]:
    """The two identifiers and the note of each override that runs between two sets of identifiers."""
    return db.execute(f"""
        with named as materialized (
            select entity_type, identifier_type, identifier_value, identifier_key in {among(ones)} as is_one
            from work.identifiers where identifier_key in {among([*ones, *others])}
        )
        select
            a.identifier_type || ':' || a.identifier_value,
            b.identifier_type || ':' || b.identifier_value,
            nullif(note, '')
        from work.overrides
        inner join named as a on (overrides.entity_type, identifier_type_a, identifier_value_a)
            = (a.entity_type, a.identifier_type, a.identifier_value)
        inner join named as b on (identifier_type_b, identifier_value_b) = (b.identifier_type, b.identifier_value)
        where action = {literal(action)} and a.is_one != b.is_one
        order by all
    """).fetchall()
