"""The graph as users see it: their sources and the result tables, each table with the working steps behind it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from nexus_assets.compiler.config_tables import config_constants, run_constants
from nexus_assets.compiler.model import READ_STEP, Graph, Model, source_asset
from nexus_assets.compiler.ordering import declared_inputs, in_order, reachable
from nexus_assets.compiler.rendering import Renderer
from nexus_assets.config.settings import Settings
from nexus_assets.config.sources import Source
from nexus_assets.fingerprints import fingerprint
from nexus_assets.sources.mapping.switches import is_wanted


@dataclass(frozen=True)
class Asset:
    """A source, or a result table and what it rests on. Their SQL is as a full build runs it."""

    model: Model
    steps: tuple[Model, ...]
    """The working steps that are shown under it."""
    parents: tuple[str, ...]
    """The assets whose rows it or its steps read."""

    @property
    def version(self) -> str:
        return fingerprint([model.sql for model in (*self.steps, self.model)])[:12]


def lineage(graph: Graph, settings: Settings) -> dict[str, Asset]:
    """Every asset by name, each after its parents."""
    # Erasure's screens read every kind of row in order to leave some out. That is not where rows come from.
    screens = {
        name: graph[each.otherwise] for name, each in graph.items() if each.otherwise and each.only_if == "has_erasures"
    }
    graph = {**graph, **{name: graph[name].doing(other) for name, other in screens.items()}}
    renderer = Renderer(graph, config_constants(settings, None) | run_constants(), limiting=())
    sources = {source_asset(source.name): source for source in settings.sources}
    models = {name: _source_model(name, source) for name, source in sources.items()}
    reads = {name: set(model.inputs) for name, model in models.items()}

    def visit(name: str) -> set[str]:
        if name not in reads:
            model, rendered = graph[name], renderer.select(graph[name])
            # dbt builds many models in one call, but each reads only what it names.
            tables = {each for each in rendered.reads | declared_inputs(model) if graph[each].kind != "dbt_call"}
            feeding = {each for each, source in sources.items() if rendered.shapes & {*_shapes(source)}}
            models[name], reads[name] = replace(model, sql=rendered.sql), tables - {READ_STEP} | feeding
        return reads[name]

    reachable([*sources, *(name for name, model in graph.items() if model.is_public)], visit)
    order = in_order(reads, models)
    steps: dict[str, list[str]] = {name: [] for name in order if models[name].is_public}
    for name in order:
        for owner in steps.keys() & models[name].owners(settings.entity_types):
            steps[owner].append(name)
    parents = _parents(steps, reads, models, order)
    return {
        name: Asset(models[name], tuple(models[step] for step in steps[name]), tuple(sorted(parents[name])))
        for name in in_order(parents, models)
    }


def _parents(
    steps: Mapping[str, list[str]], reads: Mapping[str, set[str]], models: Graph, order: list[str]
) -> dict[str, set[str]]:
    """To read a working table is to read the asset that it is shown under. One of no asset is looked through."""
    parents = {name: reads[name] & steps.keys() for name in steps}

    def add(name: str, read: str) -> set[str]:
        """Gives what to look at in its place, if `read` gives no parent."""
        # To read a step that serves every type is to read the union of the types.
        owner = read if read in steps else (models[read].asset or "").replace("{type}", "entity")
        if read == name or read in steps[name] or owner not in steps or name in reachable([owner], parents.__getitem__):
            return reads[read] if read == name or read not in steps else set()
        parents[name].add(owner)
        return set()

    # Two assets' steps may each read the other's. The later asset goes first, and so becomes the child.
    for name in reversed([name for name in order if name in steps]):
        reachable([name, *steps[name]], lambda read, name=name: add(name, read))  # type: ignore[misc]
    return parents


def _source_model(name: str, source: Source) -> Model:
    dbt_models = frozenset(table.dbt for table in source.tables.values() if table.dbt)
    about = f"The rows that Nexus has read from the source {source.name}."
    return Model(name, about=about, layer="sources", file="nexus.yaml", inputs=dbt_models, partitioned_by=None)


def _shapes(source: Source) -> Iterator[str]:
    """The kinds of row that a source can give."""
    mappings, is_connector = source.mappings, source.connector is not None
    is_mapped = {
        "events": is_connector or any(mapping.event for mapping in mappings),
        "touchpoints": source.connector == "segment" or any(mapping.touchpoint for mapping in mappings),
        "entity_identifiers": is_connector or bool(mappings),
        "entity_traits": is_connector or bool(mappings),
        "relationship_declarations": is_connector or any(mapping.relationships for mapping in mappings),
    }
    yield "rejections"
    yield from (
        shape for shape, is_so in is_mapped.items() if (is_so or shape in source.tables) and is_wanted(source, shape)
    )
