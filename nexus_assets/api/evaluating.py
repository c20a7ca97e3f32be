"""How well the entities agree with a trait that holds the right answer."""

from dataclasses import dataclass

from duckdb import DuckDBPyConnection

from nexus_assets.api.paging import Window
from nexus_assets.config.section import trait_name
from nexus_assets.config.settings import Settings
from nexus_assets.errors import NexusError, suggestion
from nexus_assets.quoting import literal

_PARTS_SHOWN = 4


@dataclass(frozen=True)
class Part:
    """The records that have one answer and are in one entity."""

    truth: str
    entity_id: str
    records: int
    example: str
    """One record's identifier, as `type:value`."""


@dataclass(frozen=True)
class Mistake:
    """An entity with several answers, or an answer that is spread over several entities."""

    pairs: int
    part_count: int
    parts: list[Part]
    """The largest few."""


@dataclass(frozen=True)
class Evaluation:
    entity_type: str
    records: int
    entities: int
    true_entities: int
    pairs_found: int
    true_pairs: int
    pairs_right: int
    precision: float
    """Of the pairs of records that are in one entity, the share with one answer. 1 if there are none."""
    recall: float
    """Of the pairs of records with one answer, the share that are in one entity. 1 if there are none."""
    f1: float
    wrong_merges: list[Mistake]
    missed_merges: list[Mistake]


def evaluate(db: DuckDBPyConnection, settings: Settings, truth: str, window: Window) -> list[Evaluation]:
    """A record here is an identifier with an answer, so rows that repeat both count once."""
    name = trait_name(truth)
    db.execute(f"""
        create or replace temp table parts as
        select
            identifiers.entity_type::varchar as entity_type, trait_value as truth, entity_id, count(*) as records,
            min(identifier_type || ':' || identifier_value) as example
        from (
            select distinct identifier_key, trait_value from work.anchored_traits
            where trait_name = {literal(name)} and trait_value is not null
        )
        inner join work.identifiers using (identifier_key)
        inner join work.identifier_entities using (identifier_key)
        inner join work.live_entities using (entity_key)
        group by all
    """)
    types = [each for (each,) in db.execute("select distinct entity_type from parts order by 1").fetchall()]
    if not types:
        known = [each for (each,) in db.execute("select distinct trait_name from work.winning_traits").fetchall()]
        hint = suggestion(name, known) or " Map the column that holds the answer as a trait, and build."
        raise NexusError(f"No record has the trait {name!r}.{hint}")
    if any(name in match.kinds(each) for each, match in settings.matching.items() if each in types):
        raise NexusError(f"Matching compares {name!r}, so it cannot also be the answer. Set it to false under fields.")
    return [_evaluation(db, each, window) for each in types]


def _evaluation(db: DuckDBPyConnection, entity_type: str, window: Window) -> Evaluation:
    parts = f"(from parts where entity_type = {literal(entity_type)})"

    def totals(group: str) -> tuple[int, int, int]:
        sizes = f"select sum(records) as size from {parts} group by {group}"
        [row] = db.execute(f"select sum(size), count(*), sum(size * (size - 1) // 2) from ({sizes})").fetchall()
        return row

    records, entities, found = totals("entity_id")
    _, true_entities, true = totals("truth")
    _, _, right = totals("entity_id, truth")
    return Evaluation(
        *(entity_type, records, entities, true_entities, found, true, right),
        precision=right / found if found else 1,
        recall=right / true if true else 1,
        f1=2 * right / (found + true) if found + true else 1,
        wrong_merges=_mistakes(db, parts, "entity_id", window),
        missed_merges=_mistakes(db, parts, "truth", window),
    )


def _mistakes(db: DuckDBPyConnection, parts: str, group: str, window: Window) -> list[Mistake]:
    """The groups with the most pairs of records in different parts."""
    rows = db.execute(f"""
        select
            (sum(records) * sum(records) - sum(records * records)) // 2 as pairs,
            count(*),
            list((truth, entity_id, records, example) order by records desc, example)[:{_PARTS_SHOWN}]
        from {parts}
        where {group} in (select {group} from {parts} group by all having count(*) > 1)
        group by {group}
        order by pairs desc, {group} {window.sql}
    """).fetchall()
    return [Mistake(pairs, count, [Part(*part) for part in largest]) for pairs, count, largest in rows]
