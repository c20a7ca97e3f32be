"""Two entities side by side, field by field."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from nexus_assets.api.keys import among
from nexus_assets.api.paging import Page, Window
from nexus_assets.api.searching import folded
from nexus_assets.vocabulary import NAME_TRAITS

_VALUES_SHOWN = Window(4)
_VERDICTS = ("agrees", "differs", "one side")

Values = dict[str, dict[str, str]]
"""An entity's values by field, each under its folded form, the latest first."""


class Value(NamedTuple):
    text: str
    is_on_both: bool


@dataclass(frozen=True)
class Field:
    name: str
    verdict: str
    """`agrees` if any value is on both sides, `differs` if none is, and `one side` if only one has the field."""
    a: Page[Value]
    b: Page[Value]


def read_values(db: DuckDBPyConnection, entity_keys: Collection[int]) -> dict[int, Values]:
    """Every trait value and identifier of some entities, with those that they use and do not hold."""
    rows = db.execute(f"""
        with members as materialized (
            select identifier_key, entity_key, last_seen_at
            from work.identifier_entities where entity_key in {among(entity_keys)}
        ),
        used as materialized (
            from members
            union all
            select links.identifier_key, entity_key, null
            from work.record_links as links inner join members on anchor_key = members.identifier_key
        ),
        observed as (
            select entity_key, identifier_type::varchar as field, identifier_value as value, last_seen_at as seen_at,
                true as is_identifier
            from used inner join work.identifiers using (identifier_key)
            union all
            select entity_key, trait_name::varchar, trait_value, occurred_at, false
            from work.anchored_traits inner join members using (identifier_key)
            where identifier_key in (select identifier_key from members)
        )
        select entity_key, field, {folded("value")} as plain, min(value)
        -- A trait that repeats an identifier, such as `phone`, would add the same value in another spelling.
        from (from observed qualify is_identifier = bool_or(is_identifier) over (partition by entity_key, field))
        group by all
        order by max(seen_at) desc nulls last, plain
    """).fetchall()
    values: dict[int, Values] = {key: {} for key in entity_keys}
    for key, field, plain, text in rows:
        values[key].setdefault(field, {})[plain] = text
    return values


def compare(a: Values, b: Values) -> list[Field]:
    """Names first, then what agrees, what differs and what only one has."""
    fields = []
    for name in a.keys() | b.keys():
        ours, theirs = a.get(name, {}), b.get(name, {})
        verdict = "agrees" if ours.keys() & theirs.keys() else "differs" if ours and theirs else "one side"
        fields.append(Field(name, verdict, _side(ours, theirs), _side(theirs, ours)))
    return sorted(fields, key=_prominence)


def _prominence(field: Field) -> tuple[int, str]:
    is_name = field.name in NAME_TRAITS
    return (*NAME_TRAITS, *_VERDICTS).index(field.name if is_name else field.verdict), field.name


def _side(own: Mapping[str, str], other: Mapping[str, str]) -> Page[Value]:
    values = [Value(text, plain in other) for plain, text in own.items()]
    return _VALUES_SHOWN.of(sorted(values, key=lambda value: not value.is_on_both))
