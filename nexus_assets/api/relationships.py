"""An entity's relationships, seen from its own end."""

from dataclasses import dataclass, replace
from datetime import datetime

from duckdb import DuckDBPyConnection

from nexus_assets.api.naming import Entity, entities_by_key
from nexus_assets.api.paging import Page, Window
from nexus_assets.api.traits import held_at
from nexus_assets.prose import counted
from nexus_assets.quoting import literal, literals

_ENDS = (("a", "b"), ("b", "a"))
_ARROWS = {"outgoing": "→", "incoming": "←", "mutual": "↔"}


@dataclass(frozen=True)
class Relationship:
    other: Entity
    relationship_type: str
    role: str | None
    other_role: str | None
    is_active: bool
    established_at: datetime | None
    source: str | None
    interaction_score: float | None
    total_interactions: int | None
    direction: str
    """Seen from this entity: `outgoing`, `incoming` or `mutual`."""
    ended_at: datetime | None

    @property
    def period(self) -> str:
        """Its dates, as far as they are known."""
        ends = (("from", self.established_at), ("to", self.ended_at))
        return " ".join(f"{word} {time.date()}" for word, time in ends if time)

    @property
    def arrow(self) -> str:
        return _ARROWS[self.direction]

    @property
    def account(self) -> str:
        """How it stands, in a few words."""
        if not self.is_active:
            return "ended"
        return counted(self.total_interactions, "interaction") if self.total_interactions else ""


def read_relationships(
    db: DuckDBPyConnection, key: int, entity_id: str, at: datetime | None, window: Window
) -> Page[Relationship]:
    """The strongest relationships first. Each type takes a turn, so that none crowds out the rest."""
    ends = [
        _current(key, own, other) if at is None else _past(entity_id, at, own, other)
        for own, other in _ENDS
        # History is costly to work out, and every pair that was ever related still has a row here.
        if at is None or db.execute(f"{_current(key, own, other)} limit 1").fetchall()
    ]
    if not ends:
        return Page()
    rows = db.execute(f"""
        with chosen as (
            select *, count(*) over () as total
            from ({" union all ".join(ends)})
            order by
                is_active desc,
                row_number() over (
                    partition by relationship_type, is_active
                    order by score desc, established_at desc, other_key, direction
                ),
                relationship_type
            {window.sql}
        )
        from chosen order by is_active desc, relationship_type, score desc, established_at desc, other_key
    """).fetchall()
    others = entities_by_key(db, {row[0] for row in rows})
    relationships = _with_end(db, entity_id, [Relationship(others[row[0]], *row[1:-1]) for row in rows])
    return Page(relationships, rows[0][-1] if rows else 0, window.offset)


def _current(key: int, own: str, other: str) -> str:
    return f"""
        select
            {other}_key as other_key, relationship_type, entity_{own}_role, entity_{other}_role, is_active,
            established_at, source, interaction_score as score, total_interactions,
            {_direction(own, other)}, null::timestamp as ended_at
        from work.scored_relationships where {own}_key = {key}
    """


def _past(entity_id: str, at: datetime, own: str, other: str) -> str:
    return f"""
        select
            others.entity_key as other_key, relationship_type, entity_{own}_role, entity_{other}_role,
            true as is_active, valid_from as established_at, source, null::double as score, null::integer,
            {_direction(own, other)}, valid_to as ended_at
        from relationship_history
        inner join work.live_entities as others on entity_{other}_id = others.entity_id
        where entity_{own}_id = {literal(entity_id)} and {held_at(at)}
    """


def _direction(own: str, other: str) -> str:
    return f"""
        case relationship_direction::varchar
            when '{own}_to_{other}' then 'outgoing' when '{other}_to_{own}' then 'incoming' else 'mutual'
        end as direction
    """


def _with_end(db: DuckDBPyConnection, entity_id: str, relationships: list[Relationship]) -> list[Relationship]:
    """Only the history knows when a relationship ended, since a snapshot or a rival may have ended it."""
    others = literals({each.other.entity_id for each in relationships if not each.is_active})
    if not others:
        return relationships
    periods = " union all ".join(
        f"""select entity_{other}_id as other_id, relationship_type, valid_to from relationship_history
        where entity_{own}_id = {literal(entity_id)} and entity_{other}_id in ({others})"""
        for own, other in _ENDS
    )
    rows = db.execute(f"select other_id, relationship_type, max(valid_to) from ({periods}) group by all").fetchall()
    ends = {(other_id, kind): time for other_id, kind, time in rows}
    return [
        each if each.is_active else replace(each, ended_at=ends.get((each.other.entity_id, each.relationship_type)))
        for each in relationships
    ]
