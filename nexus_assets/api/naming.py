"""What to call an entity."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from duckdb import DuckDBPyConnection

from nexus_assets.api.keys import among, among_texts
from nexus_assets.quoting import literals
from nexus_assets.vocabulary import NAME_TRAITS, name_from


@dataclass(frozen=True)
class Entity:
    entity_id: str
    entity_type: str
    label: str
    """Its name, or else its strongest identifier."""
    first_seen_at: datetime | None
    last_seen_at: datetime | None


def entities_by_key(db: DuckDBPyConnection, keys: Collection[int]) -> dict[int, Entity]:
    """The live entities with these keys."""
    if not keys:
        return {}
    rows = db.execute(f"""
        select entity_key, entity_id, entity_type, first_seen_at, last_seen_at
        from work.live_entities where entity_key in {among(keys)}
    """).fetchall()
    labels = _names(db, {entity_id: key for key, entity_id, *_ in rows})
    labels |= _strongest_values(db, [key for key in keys if key not in labels])
    return {key: Entity(entity_id, kind, labels[key], first, last) for key, entity_id, kind, first, last in rows}


def entities_by_id(db: DuckDBPyConnection, entity_ids: Collection[str]) -> dict[str, Entity]:
    """Those of these ids that are live."""
    keys = db.execute(f"select entity_key from work.live_entities where entity_id in {among_texts(entity_ids)}")
    return {entity.entity_id: entity for entity in entities_by_key(db, [key for (key,) in keys.fetchall()]).values()}


def _names(db: DuckDBPyConnection, keys_by_id: dict[str, int]) -> dict[int, str]:
    traits: dict[int, dict[str, str]] = {}
    observed = db.execute(f"""
        select entity_key, trait_name, trait_value from work.winning_traits
        where entity_key in {among(keys_by_id.values())} and trait_name in ({literals(NAME_TRAITS)})
    """).fetchall()
    computed = db.execute(f"""
        select entity_id, trait_name, trait_value from computed_traits
        where entity_id in ({literals(keys_by_id)}) and trait_name in ({literals(NAME_TRAITS)})
    """).fetchall()
    for key, name, value in [*observed, *((keys_by_id[entity_id], *rest) for entity_id, *rest in computed)]:
        traits.setdefault(key, {})[name] = value
    return {key: name_from(own) for key, own in traits.items()}


def _strongest_values(db: DuckDBPyConnection, keys: Collection[int]) -> dict[int, str]:
    if not keys:
        return {}
    found = db.execute(f"""
        with members as materialized (
            select identifier_key, entity_key from work.identifier_entities where entity_key in {among(keys)}
        )
        select entity_key, arg_min(identifier_value, (rank, identifier_value))
        from members inner join work.identifiers using (identifier_key)
        group by entity_key
    """)
    return dict(found.fetchall())
