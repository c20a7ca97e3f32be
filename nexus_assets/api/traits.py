"""An entity's traits, with the values that lost, and its states."""

from dataclasses import dataclass
from datetime import datetime

from duckdb import DuckDBPyConnection

from nexus_assets.api.paging import Page, Window, read_page
from nexus_assets.config.settings import Settings, TraitRule
from nexus_assets.quoting import literal


@dataclass(frozen=True)
class LostValue:
    value: str
    sources: list[str]
    last_seen_at: datetime | None


@dataclass(frozen=True)
class Trait:
    name: str
    value: str
    source: str | None
    occurred_at: datetime | None
    rule: str
    """The rule that it won by, or `computed`."""
    lost: Page[LostValue]
    """Newest first, up to the limit."""
    lost_count: int


@dataclass(frozen=True)
class State:
    name: str
    value: str | None
    entered_at: datetime | None
    exited_at: datetime | None
    is_current: bool


def read_traits(
    db: DuckDBPyConnection, settings: Settings, key: int, entity_id: str, at: datetime | None, window: Window
) -> list[Trait]:
    """The traits now, or at a time. Computed traits have no history, so the past shows observed ones alone."""
    if at is None:
        winners = f"""
            select trait_name, trait_value, source, occurred_at, false as is_computed
            from work.winning_traits where entity_key = {key}
            union all
            select trait_name, trait_value, source, null, true
            from computed_traits where entity_id = {literal(entity_id)}
        """
    else:
        winners = f"""
            select trait_name, trait_value, source, valid_from as occurred_at, false as is_computed
            from entity_trait_history where entity_id = {literal(entity_id)} and {held_at(at)}
        """
    rows = db.execute(f"""
        with winners as (
            from ({winners}) qualify row_number() over (partition by trait_name order by is_computed desc) = 1
        ),
        candidates as (
            select trait_name, trait_value, list_sort(list(distinct source)) as sources, max(occurred_at) as seen_at
            from work.anchored_traits inner join work.identifier_entities using (identifier_key)
            where entity_key = {key} and coalesce(occurred_at <= {literal(at)}::timestamp, true)
            group by all
        ),
        losers as (
            select trait_name, count(*) as lost_count,
                list((trait_value, sources, seen_at) order by seen_at desc nulls last, trait_value)
                    [{window.offset + 1}:{window.end}] as lost
            from candidates anti join winners using (trait_name, trait_value)
            group by trait_name
        )
        select trait_name, trait_value, source, occurred_at, is_computed, coalesce(lost, []), coalesce(lost_count, 0)
        from winners left join losers using (trait_name)
        order by trait_name != 'name', trait_name
    """).fetchall()
    return [
        Trait(
            name,
            value,
            source,
            occurred_at,
            "computed" if is_computed else settings.traits.get(name, TraitRule()).rule,
            Page((LostValue(*each) for each in lost), lost_count, window.offset),
            lost_count,
        )
        for name, value, source, occurred_at, is_computed, lost, lost_count in rows
    ]


def read_states(db: DuckDBPyConnection, entity_id: str, at: datetime | None, window: Window) -> Page[State]:
    """The states that hold, then the latest of those that do not."""
    holds = "is_current" if at is None else held_at(at, "state_entered_at", "state_exited_at")
    states = f"""
        select state_name, state_value, state_entered_at, state_exited_at, {holds} as holds
        from states
        where entity_id = {literal(entity_id)} and coalesce(state_entered_at <= {literal(at)}::timestamp, true)
    """
    rows = read_page(db, states, "holds desc, state_entered_at desc, state_name, state_value", window)
    return rows.holding(State(*row) for row in rows)


def held_at(at: datetime, start: str = "valid_from", end: str = "valid_to") -> str:
    """The condition that a period, which may be open at either end, covers a time."""
    return f"(coalesce({start} <= {literal(at)}, true) and coalesce({end} > {literal(at)}, true))"
