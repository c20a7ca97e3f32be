"""What matching found: the pairs left for review, and the evidence behind a score."""

import json
from dataclasses import dataclass

from duckdb import DuckDBPyConnection

from nexus_assets.api.links import Identifier
from nexus_assets.api.naming import Entity, entities_by_id
from nexus_assets.api.paging import Page, Window, read_page
from nexus_assets.config.settings import Settings
from nexus_assets.quoting import literal


@dataclass(frozen=True)
class Evidence:
    """What one field added to a pair's score, or took from it. A line about the pair as a whole has no values."""

    field: str
    a: str | None
    b: str | None
    level: str
    """How alike the two values are, such as `equal`, `nickname` or `different`."""
    weight: float
    """In bits: each one doubles the odds of a match."""


@dataclass(frozen=True)
class Candidate:
    entity_a: Entity
    entity_b: Entity
    a: Identifier
    """The strongest identifier of `entity_a`, for a line in `overrides.csv`."""
    b: Identifier
    score: float
    evidence: list[Evidence]


def parse_evidence(text: str) -> list[Evidence]:
    """The lines of an `evidence` column."""
    return [Evidence(**line) for line in json.loads(text)]


def candidates(db: DuckDBPyConnection, settings: Settings, entity_type: str | None, window: Window) -> Page[Candidate]:
    settings.refuse_unknown_type(entity_type)
    rows = read_page(
        db,
        f"from match_candidates where {f'entity_type = {literal(entity_type)}' if entity_type else 'true'}",
        "score desc, entity_a_id, entity_b_id",
        window,
        "entity_a_id, entity_b_id, (identifier_type_a, identifier_value_a), (identifier_type_b, identifier_value_b), "
        "score, evidence",
    )
    entities = entities_by_id(db, {entity_id for row in rows for entity_id in row[:2]}) if rows else {}
    return rows.holding(
        Candidate(entities[a_id], entities[b_id], Identifier(*a), Identifier(*b), score, parse_evidence(evidence))
        for a_id, b_id, a, b, score, evidence in rows
    )
