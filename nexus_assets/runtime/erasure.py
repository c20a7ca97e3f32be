"""Work out what erasing an entity removes, and put it on the suppression list. The next build does the rest."""

from collections.abc import Collection
from dataclasses import dataclass

from duckdb import DuckDBPyConnection

from nexus_assets.compiler.config_tables import select_rows
from nexus_assets.compiler.model import Model
from nexus_assets.compiler.rendering import Renderer
from nexus_assets.config.project import Project
from nexus_assets.identity.overrides import Identifier, remove_overrides
from nexus_assets.identity.suppressions import Suppressions, new_suppressions, read_suppressions, write_suppressions
from nexus_assets.quoting import literal
from nexus_assets.runtime.loading import load_graph
from nexus_assets.sources.feeds import list_inputs

Subject = tuple[str | None, int | None]
"""An entity id or an identifier's key, or both."""

_STEPS = ("their_mentions", "their_identifiers", "their_ids", "new_hashes")


@dataclass(frozen=True)
class Erasure:
    """What will go."""

    entity_ids: tuple[str, ...]
    identifiers: tuple[Identifier, ...]
    released: tuple[Identifier, ...]
    """The identifiers that stay, because others use them too."""
    traits: int
    relationships: int
    own_events: int
    shared_events: int
    files: tuple[str, ...]
    """The source files that hold any of it."""
    suppressions: Suppressions
    """The list as it will be."""


def plan_erasure(db: DuckDBPyConnection, project: Project, subjects: Collection[Subject]) -> Erasure:
    """`db` is a fresh connection to the results. Nothing is changed."""
    suppressions = read_suppressions(project) or new_suppressions()
    graph = {**load_graph(project), "scratch.chosen": Model("scratch.chosen")}
    renderer = Renderer(graph, {"salt": literal(suppressions.salt)}, limiting=())
    chosen = select_rows({"entity_id": "varchar", "identifier_key": "bigint"}, subjects)
    db.execute(f"attach ':memory:' as scratch; create table scratch.chosen as {chosen}")
    for step in _STEPS:
        db.execute(f"create table scratch.{step} as {renderer.select(graph[f'scratch.{step}']).sql}")
    db.execute("""
        create table scratch.their_events as
        select event_id, bool_and(entity_id in (from scratch.their_ids)) as is_own
        from work.participations
        inner join work.live_entities using (entity_key)
        where event_id in (select event_id from scratch.their_mentions where is_theirs and is_participant)
        group by event_id""")

    def identifiers(condition: str) -> tuple[Identifier, ...]:
        columns = "entity_type, identifier_type, identifier_value"
        return tuple(
            db.sql(f"select {columns} from scratch.their_identifiers where {condition} order by all").fetchall()
        )

    def count(rows: str) -> int:
        return int(db.sql(f"select count(*) from {rows}").fetchall()[0][0])

    is_theirs = "in (from scratch.their_ids)"
    return Erasure(
        entity_ids=tuple(each for (each,) in db.sql("from scratch.their_ids order by all").fetchall()),
        identifiers=identifiers("not is_released"),
        released=identifiers("is_released"),
        traits=count(f"resolved_entity_traits where entity_id {is_theirs}"),
        relationships=count(f"relationships where entity_a_id {is_theirs} or entity_b_id {is_theirs}"),
        own_events=count("scratch.their_events where is_own"),
        shared_events=count("scratch.their_events where not is_own"),
        files=_files(db, project),
        suppressions=suppressions.plus(db.sql("select kind, hash from scratch.new_hashes").fetchall()),
    )


def record_erasure(project: Project, erasure: Erasure) -> None:
    """From here on any build completes the erasure. The caller has held the writer lock since it planned."""
    write_suppressions(project, erasure.suppressions)
    # The build drops the overrides that name a suppressed identifier. These would now merge other people.
    released = set(erasure.released)
    remove_overrides(project, lambda override: override.action == "merge" and released.issuperset(override.ends))


def _files(db: DuckDBPyConnection, project: Project) -> tuple[str, ...]:
    holding = db.sql("""
        with own_events as (select event_id from scratch.their_events where is_own)
        select feed, path from work.inputs where input_key in (
            select input_key from scratch.their_mentions where is_theirs
            union select input_key from work.event_rows semi join own_events using (event_id)
            union select input_key from work.touchpoint_rows semi join own_events using (event_id)
            union select input_key from work.rejection_rows where value in (
                select identifier_value from scratch.their_identifiers where not is_released
            )
        )""").fetchall()
    inputs, files = {(each.feed.name, each.path): each for each in list_inputs(project)}, set()
    for each in (inputs[key] for key in holding if key in inputs):
        files.update([entry.path for entry in each.entries] or [each.path])
    return tuple(sorted(files))
