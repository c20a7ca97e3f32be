"""How models depend on each other, and the order in which to build them."""

from collections.abc import Callable, Collection, Iterable, Mapping
from graphlib import CycleError, TopologicalSorter

from nexus_assets.compiler.model import Graph, Model
from nexus_assets.compiler.rendering import Renderer
from nexus_assets.errors import NexusError


def declared_inputs(model: Model) -> set[str]:
    """The models that it needs besides those that its SQL names."""
    return {*model.inputs, *([model.pivot.names] if model.pivot else ())}


def inputs_of(name: str, graph: Graph) -> set[str]:
    """The models that one is built from in a full build."""
    return Renderer(graph, limiting=()).select(graph[name]).reads | declared_inputs(graph[name])


def reachable(starts: Iterable[str], neighbours: Callable[[str], Iterable[str]]) -> set[str]:
    """These names, and all that `neighbours` leads to from them."""
    found: set[str] = set()
    waiting = list(starts)
    while waiting:
        if (name := waiting.pop()) not in found:
            found.add(name)
            waiting += neighbours(name)
    return found


def upstream(names: Iterable[str], graph: Graph) -> set[str]:
    """These models and all that they are built from."""
    return reachable(names, lambda name: inputs_of(name, graph))


def in_order(needs: Mapping[str, Iterable[str]], graph: Graph) -> list[str]:
    """Each model after those that it needs."""
    try:
        return list(TopologicalSorter({name: sorted(needs[name]) for name in sorted(needs)}).static_order())
    except CycleError as error:
        cycle = list(reversed(error.args[1][1:]))
    # A cycle through a project's own models is told in the names that its author knows.
    own = [name for name in cycle if graph[name].is_public and not graph[name].is_packaged]
    cycle = [name for name in cycle if graph[name].is_public or not own]
    start = cycle.index(own[0]) if own else 0
    first, *others = cycle[start:] + cycle[:start]
    verb = "reads" if own else "must follow"
    chain = f", which {verb} ".join([*others, first])
    raise NexusError(f"no model can go first in this cycle. {first} {verb} {chain}.", place=graph[first].file)


def build_order(goals: Collection[str], needs: Mapping[str, Iterable[str]], graph: Graph) -> list[str]:
    """The goals, with each other model as late as its readers allow, so that few scratch tables exist at once."""
    order: dict[str, None] = {}

    def add(name: str) -> None:
        if name not in order:
            for need in sorted(needs[name]):
                add(need)
            order[name] = None

    # A report is kept to the end of the run, so one that another model must wait for is not made early either.
    awaited = {need for each in needs.values() for need in each if graph[need].kind == "report"}
    for name in in_order(needs, graph):
        if name in goals and name not in awaited:
            add(name)
    return list(order)
