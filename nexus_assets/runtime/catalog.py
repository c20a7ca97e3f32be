"""What the catalog lists: the files that sources read, and the result tables."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from nexus_assets.compiler.config_tables import select_rows
from nexus_assets.compiler.model import Model
from nexus_assets.compiler.plan import Plan
from nexus_assets.config.project import Project
from nexus_assets.sources.feeds import Feed, Input
from nexus_assets.sources.formats.batches import File
from nexus_assets.sources.places.entry import Entry

_TABLE_TYPES = {
    "dimension_type_0_table": "catalog.constraint_entity_type",
    "dimension_type_1_table": "entities catalog.entity",
    "dimension_type_2_table": "entity_trait_history relationship_history entity_states states",
    "link_table": "relationships entity_participants entity_identifiers_edges entity_id_aliases",
    "satellite_table": "resolved_entity_traits computed_traits",
    "transactional_fact_table": "events touchpoints attribution_results resolution_log catalog.migration",
}
_CONNECTORS = {
    "gmail": ("mailbox_file", "emails, and the people and companies on them"),
    "google_calendar": ("calendar_file", "meetings, and the people and companies in them"),
    "segment": ("json_file", "the events, traits and touchpoints of a product's users"),
}


class Artifact(NamedTuple):
    """The columns of `catalog.entity` that describe one thing."""

    name: str
    description: str
    business_description: str | None
    type: str
    source: str


def select_artifacts(plan: Plan) -> str:
    if plan.is_pinned:
        return f"select {', '.join(Artifact._fields)} from catalog.entity"
    found = (*_source_artifacts(plan.project, plan.inputs.values()), *_table_artifacts(plan.graph.values()))
    artifacts = {(each.name, each.source): each for each in found}.values()
    return select_rows(dict.fromkeys(Artifact._fields, "varchar"), artifacts)


def _table_artifacts(models: Iterable[Model]) -> list[Artifact]:
    return [
        Artifact(
            model.name,
            f"A {'view' if model.is_view else 'table'}"
            + (f" with one row per {model.grain}." if model.grain else f" defined by {model.file}."),
            model.about or None,
            _table_type(model),
            "nexus",
        )
        for model in models
        if model.is_public
    ]


def _source_artifacts(project: Project, inputs: Iterable[Input]) -> Iterator[Artifact]:
    """A file that several feeds of one source read is listed once."""
    readers: dict[tuple[str, str], list[Input]] = defaultdict(list)
    raw: dict[tuple[str, str], Entry] = {}
    for each in inputs:
        readers[each.feed.source.name, each.path].append(each)
        raw |= {(each.feed.source.name, entry.path): entry for entry in each.entries}
    for (name, path), entry in raw.items():
        if (name, path) not in readers:
            read_by = f"Read by the SQL or dbt tables of {name}."
            yield Artifact(path, read_by, "Holds raw rows.", _entry_type(project.root, entry), name)
    for (name, path), (first, *others) in readers.items():
        feeds = [each.feed for each in (first, *others)]
        yield Artifact(
            path,
            f"Read by {', '.join(feed.name for feed in feeds)}.",
            f"Holds {'; '.join(dict.fromkeys(part for feed in feeds for part in _contents(feed)))}.",
            _entry_type(project.root, first.entry, first.feed) if first.entry else "staging_table",
            name,
        )


def _table_type(model: Model) -> str:
    for kind, names in _TABLE_TYPES.items():
        if model.name in names.split():
            return kind
    if model.name.endswith("_to_entity_id") or (model.layer == "resolution" and model.name.endswith("_identifiers")):
        return "hub_table"
    return {"source": "staging_table", "core": "normalised_table"}.get(model.layer, "denormalised_table")


def _entry_type(root: Path, entry: Entry, feed: Feed | None = None) -> str:
    # The readers are slow to import, and a build with nothing to do needs none.
    from nexus_assets.sources.formats.files import format_by_name, format_of

    if entry.kind in ("database", "delta"):
        return "normalised_table"
    file = File(0, entry.path, root / entry.path)
    name = format_of(file) if entry.kind == "file" else format_by_name(file) or "delimited"
    if name != "json" and feed and not feed.config and feed.source.connector:
        return _CONNECTORS[feed.source.connector][0]
    return f"{name}_file"


def _contents(feed: Feed) -> Iterator[str]:
    if feed.table:
        yield feed.table.replace("_", " ")
    elif mapping := feed.mapping:
        if entity_types := dict.fromkeys(entity.type for entity in mapping.entities.values()):
            yield f"entities ({', '.join(entity_types)})"
        others = {"relationships": mapping.relationships, "events": mapping.event, "touchpoints": mapping.touchpoint}
        yield from (name for name, is_mapped in others.items() if is_mapped)
    elif feed.source.connector:
        yield _CONNECTORS[feed.source.connector][1]
