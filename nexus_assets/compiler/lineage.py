"""The graph as users see it: the public models, each with the working steps behind it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from graphlib import TopologicalSorter

from nexus_assets.compiler.model import Graph, Model
from nexus_assets.compiler.ordering import inputs_of, reachable, upstream
from nexus_assets.fingerprints import fingerprint

_ANY_TYPE = "{type}"
_ALL_TYPES = "entity"


@dataclass(frozen=True)
class Asset:
    """A public model and what it rests on."""

    model: Model
    steps: tuple[Model, ...]
    """The working steps that are shown under it."""
    parents: tuple[str, ...]
    """The assets that it reads, without those that it also reads through another."""
    tables: tuple[Model, ...]
    """Where its rows are stored: itself or, for a view, the tables that it reads."""

    @property
    def version(self) -> str:
        return fingerprint([model.fingerprint for model in (*self.steps, self.model)])[:12]


def lineage(graph: Graph, entity_types: list[str]) -> dict[str, Asset]:
    """Every asset by name, each after its parents."""
    reading = {
        name: sorted(inputs_of(name, graph))
        for name in upstream([name for name in graph if graph[name].is_stored], graph)
    }
    steps: dict[str, list[Model]] = {name: [] for name, model in graph.items() if model.is_public}
    for name in TopologicalSorter(reading).static_order():
        for owner in _owners(graph[name], entity_types):
            if owner in steps and not name.startswith("nexus_"):
                steps[owner].append(graph[name])

    # Steps shown under two assets may read each other's, so an edge that would close a loop is left out.
    # The public models' own reads go first, and are always kept.
    edges = [(name, read) for name in steps for read in reading[name] if read in steps]
    for name in steps:
        members = {model.name for model in steps[name]} | {name}
        found = {asset for member in members for asset in _assets_read(member, members, reading, graph)}
        edges += [(name, asset) for asset in sorted(found) if asset in steps]
    parents: dict[str, set[str]] = {name: set() for name in steps}
    for name, parent in edges:
        if name != parent and name not in _ancestors(parent, parents):
            parents[name].add(parent)

    return {
        name: Asset(graph[name], tuple(steps[name]), _nearest(name, parents), _tables(name, reading, graph))
        for name in TopologicalSorter({name: sorted(parents[name]) for name in steps}).static_order()
    }


def _owners(model: Model, entity_types: list[str]) -> set[str]:
    return {model.asset.replace(_ANY_TYPE, name) for name in entity_types} if model.asset else set()


def _assets_read(name: str, own: set[str], reading: Mapping[str, list[str]], graph: Graph) -> Iterator[str]:
    """A stored step of no asset is looked through. A scratch one only narrows the work, so it is passed over."""
    for model in (graph[read] for read in reading[name] if read not in own):
        if model.is_public:
            yield model.name
        elif model.asset:
            # To read a step that serves every type is to read the union of the types.
            yield model.asset.replace(_ANY_TYPE, _ALL_TYPES)
        elif model.is_stored:
            yield from _assets_read(model.name, own | {model.name}, reading, graph)


def _ancestors(name: str, parents: Mapping[str, set[str]]) -> set[str]:
    return reachable(parents[name], parents.__getitem__)


def _nearest(name: str, parents: Mapping[str, set[str]]) -> tuple[str, ...]:
    return tuple(sorted(parents[name].difference(*(_ancestors(parent, parents) for parent in parents[name]))))


def _tables(name: str, reading: Mapping[str, list[str]], graph: Graph) -> tuple[Model, ...]:
    if not graph[name].is_view:
        return (graph[name],)
    found = {table.name: table for read in reading[name] for table in _tables(read, reading, graph)}
    return tuple(found.values())
