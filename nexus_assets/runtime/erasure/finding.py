"""Work out what erasing an entity removes, and put it on the suppression list. The next build does the rest."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass

from duckdb import DuckDBPyConnection

from nexus_assets.compiler.config_tables import config_constants, select_rows
from nexus_assets.compiler.model import Model
from nexus_assets.compiler.rendering import Renderer
from nexus_assets.config.project import Project
from nexus_assets.errors import NexusError
from nexus_assets.identity.macros import install_macros
from nexus_assets.identity.overrides import Identifier, redact_notes, remove_overrides
from nexus_assets.identity.suppressions import (
    Suppressions,
    Type,
    new_suppressions,
    read_suppressions,
    write_suppressions,
)
from nexus_assets.runtime.loading import load_graph
from nexus_assets.sources.feeds import list_inputs

Subject = tuple[str | None, int | None]
"""An entity id or an identifier's key, or both."""

_STEPS = ("their_mentions", "their_identifiers", "their_ids", "their_company", "their_values", "new_hashes")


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
    search_keys: frozenset[str]
    """Of the values that point to them wherever they are found. See `identity/redacting.py`."""
    suppressions: Suppressions
    """The list as it will be."""


def plan_erasure(db: DuckDBPyConnection, project: Project, subjects: Collection[Subject]) -> Erasure:
    """`db` is a fresh connection to the results. Nothing is changed."""
    suppressions = read_suppressions(project) or new_suppressions()
    graph = {**load_graph(project), "scratch.chosen": Model("scratch.chosen")}
    renderer = Renderer(graph, config_constants(project.settings, suppressions), limiting=())
    chosen = select_rows({"entity_id": "varchar", "identifier_key": "bigint"}, subjects)
    db.execute(f"attach ':memory:' as scratch; create table scratch.chosen as {chosen}")
    install_macros(db, project.settings.phone_region)
    for step in _STEPS:
        db.execute(f"create table scratch.{step} as {renderer.select(graph[f'scratch.{step}']).sql}")
    db.execute("""
        create table scratch.their_events as
        select distinct event_id, event_id not in (select event_id from scratch.their_company where keeps_event)
            as is_own
        from scratch.their_mentions
        where is_theirs and is_participant and event_id is not null""")

    def identifiers(condition: str) -> tuple[Identifier, ...]:
        columns = "entity_type, identifier_type, identifier_value"
        return tuple(
            db.sql(f"select {columns} from scratch.their_identifiers where {condition} order by all").fetchall()
        )

    def count(rows: str) -> int:
        return int(db.sql(f"select count(*) from {rows}").fetchall()[0][0])

    def types(rows: str) -> set[Type]:
        return set(db.sql(f"select distinct entity_type, identifier_type from {rows}").fetchall())

    hashes = db.sql("select kind, hash from scratch.new_hashes").fetchall()
    telling = db.sql("select search_key from scratch.their_values where is_distinctive or kind = 'name'").fetchall()
    # A renamed type stays new to the list, so that a build stops if its `renamed_from` is ever taken away.
    others = types("work.identifiers anti join work.renamed_types using (entity_type, identifier_type)")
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
        search_keys=frozenset(key for (key,) in telling),
        suppressions=suppressions.plus(hashes, types("scratch.their_identifiers where not is_released"), others),
    )


def record_erasure(project: Project, erasure: Erasure) -> None:
    """From here on any build completes the erasure. The caller has held the writer lock since it planned."""
    write_suppressions(project, erasure.suppressions)
    # The build drops the overrides that name a suppressed identifier. These would now merge other people.
    released = set(erasure.released)
    remove_overrides(project, lambda override: override.action == "merge" and released.issuperset(override.ends))
    redact_notes(project, erasure.search_keys)


def _files(db: DuckDBPyConnection, project: Project) -> tuple[str, ...]:
    holding = db.sql("""
        with own_events as (select event_id from scratch.their_events where is_own)
        select feed, path from work.inputs where input_key in (
            select input_key from scratch.their_mentions where is_theirs
            union select input_key from work.touchpoint_rows semi join own_events using (event_id)
            union select input_key from work.event_rows semi join scratch.their_events using (event_id)
            union select input_key from work.rejection_rows where value in (
                select identifier_value from scratch.their_identifiers where not is_released
            )
        )""").fetchall()
    behind = {}
    # A source that is broken just now must not stop an erasure.
    with suppress(NexusError):
        behind = {(each.feed.name, each.path): [entry.path for entry in each.entries] for each in list_inputs(project)}
    return tuple(sorted({file for feed, path in holding for file in behind.get((feed, path)) or [path]}))
