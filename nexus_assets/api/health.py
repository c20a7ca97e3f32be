"""What the results hold, what the last run changed, and what deserves a look."""

from dataclasses import dataclass
from datetime import date, datetime

from duckdb import DuckDBPyConnection

from nexus_assets.api.naming import Entity, entities_by_key
from nexus_assets.api.wording import CONFLICT_ADVICE, place, rejection_advice
from nexus_assets.config.settings import Settings
from nexus_assets.prose import counted

_LARGEST = 8
_EXAMPLES = 3
SIZES = {1: "1", 2: "2", 3: "3", 4: "4-5", 6: "6-10", 11: "11-100", 101: "over 100"}
"""Bands of how many identifiers an entity has, by the least in each."""


@dataclass(frozen=True)
class Source:
    name: str
    events: int
    identifiers: int
    last_seen_at: datetime | None


@dataclass(frozen=True)
class LastRun:
    run_id: int
    started_at: datetime
    changes: dict[str, int]
    """Ids by what happened to them: `birth`, `merge`, `split` and `retirement`."""

    @property
    def account(self) -> str:
        return ", ".join(counted(count, action) for action, count in self.changes.items())


@dataclass(frozen=True)
class LargeEntity:
    entity: Entity
    identifiers: int


@dataclass(frozen=True)
class Problem:
    cause: str
    count: int
    sources: list[str]
    examples: list[str]
    advice: str
    first_place: str = ""
    """For rejections, the file, row and field of the first."""


@dataclass(frozen=True)
class Status:
    entities: dict[str, int]
    relationships: dict[str, int]
    sources: list[Source]
    events_by_month: dict[date, int]
    last_run: LastRun
    sizes: dict[str, int]
    """Entities by how many identifiers they have."""
    largest: list[LargeEntity]
    conflicts: list[Problem]
    rejections: list[Problem]
    ended_relationships: dict[str, int]
    """How many of `relationships` are no longer active."""


def read_status(db: DuckDBPyConnection, settings: Settings) -> Status:
    entities = count_entities(db)
    events = db.execute("""
        select source, month::date, events
        from (select source, date_trunc('month', occurred_at) as month, count(*) as events from events group by all)
        order by month
    """).fetchall()
    by_source = {source.name: 0 for source in settings.sources}
    by_month: dict[date, int] = {}
    for source, month, count in events:
        by_source[source] = by_source.get(source, 0) + count
        if month is not None:
            by_month[month] = by_month.get(month, 0) + count
    return Status(
        entities,
        _counts(db, "relationship_type", "work.scored_relationships"),
        _sources(db, by_source),
        by_month,
        _last_run(db),
        *_sizes(db, sum(entities.values())),
        _conflicts(db),
        _rejections(db),
        _counts(db, "relationship_type", "work.scored_relationships where not is_active"),
    )


def count_entities(db: DuckDBPyConnection) -> dict[str, int]:
    return _counts(db, "entity_type", "work.live_entities")


def _counts(db: DuckDBPyConnection, column: str, rows: str) -> dict[str, int]:
    return dict(db.execute(f"select {column}, count(*) from {rows} group by 1 order by 2 desc, 1").fetchall())


def _sources(db: DuckDBPyConnection, events: dict[str, int]) -> list[Source]:
    rows = db.execute("select source, count(*), max(last_seen_at) from work.sightings group by source").fetchall()
    seen = {name: rest for name, *rest in rows}
    return [Source(name, events.get(name, 0), *seen.get(name, (0, None))) for name in sorted({*events, *seen})]


def _last_run(db: DuckDBPyConnection) -> LastRun:
    [(run_id, started_at)] = db.execute("select run_id, started_at from work.this_run").fetchall()
    changes = _counts(db, "action", f"resolution_log where run_id = {run_id}")
    return LastRun(run_id, started_at, dict.fromkeys(("birth", "merge", "split", "retirement"), 0) | changes)


def _sizes(db: DuckDBPyConnection, total: int) -> tuple[dict[str, int], list[LargeEntity]]:
    # An entity's key is that of one of its identifiers, so leaving those out spares every entity that has only one.
    rows = db.execute(f"""
        select size, count(*), min(entity_key, {_LARGEST})
        from (
            select entity_key, count(*) + 1 as size from work.identifier_entities
            where identifier_key != entity_key group by entity_key
        )
        group by size order by size desc
    """).fetchall()
    sizes = dict.fromkeys(SIZES.values(), 0)
    for size, count, _ in rows:
        sizes[SIZES[max(least for least in SIZES if least <= size)]] += count
    sizes[SIZES[1]] = total - sum(sizes.values())
    largest = [(key, size) for size, _, keys in rows for key in keys][:_LARGEST]
    entities = entities_by_key(db, [key for key, _ in largest])
    return sizes, [LargeEntity(entities[key], size) for key, size in largest]


def _conflicts(db: DuckDBPyConnection) -> list[Problem]:
    rows = db.execute(f"""
        select rule, count(*), min(distinct identifier_type || ':' || identifier_value, {_EXAMPLES})
        from identity_conflicts group by rule order by 2 desc, 1
    """).fetchall()
    return [Problem(rule, count, [], examples, CONFLICT_ADVICE[rule]) for rule, count, examples in rows]


def _rejections(db: DuckDBPyConnection) -> list[Problem]:
    rows = db.execute(f"""
        select
            reason, count(*), list_sort(list(distinct source)), min(distinct value, {_EXAMPLES}),
            min((file, file_row, field))
        from rejected_rows group by reason order by 2 desc, 1
    """).fetchall()
    return [
        Problem(reason, count, sources, examples or [], rejection_advice(reason), place(*first))
        for reason, count, sources, examples, first in rows
    ]
