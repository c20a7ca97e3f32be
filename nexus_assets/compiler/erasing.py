"""What erasure adds to a plan: the screens turned on the stored rows, and the purges of the lasting tables."""

from collections.abc import Mapping
from dataclasses import replace

from nexus_assets.compiler.config_tables import select_rows
from nexus_assets.compiler.model import Graph, Model, Purge
from nexus_assets.compiler.ordering import reachable
from nexus_assets.compiler.plan import Plan
from nexus_assets.compiler.rendering import Rendered


def erasure_models(plan: Plan) -> dict[str, Model]:
    """The models that a run has besides those of its graph, or in their place."""
    if "work.suppressions" not in plan.graph:
        return {}
    return _purges(plan.graph) | (_revisiting(plan.graph) if plan.is_erasing and plan.is_pinned else {})


def order_purges(needs: dict[str, set[str]], rendered: Mapping[str, Rendered], graph: Graph) -> None:
    """A purge comes before all else sees its table, or last of all if it goes by the table as this run leaves it."""
    purges = {name: model.target for name in needs if isinstance(model := graph[name], Purge)}
    behind = {name: reachable([name], lambda each: rendered[each].reads) for name in purges}
    last = {name for name, target in purges.items() if target in behind[name]}
    deciding = {each for name in purges.keys() - last for each in behind[name]}
    for name, target in purges.items():
        if name in last:
            needs[name] |= needs.keys() - last
            continue
        for reader in {target, *(each for each in needs if target in rendered[each].previous)} - deciding:
            needs[reader].add(name)


def order_cleanup(needs: dict[str, set[str]], graph: Graph) -> None:
    """The inputs are views over dbt's copies of the source files, so those are emptied only when nothing reads on."""
    readers = {name for name in needs if graph[name].kind not in ("dbt_cleanup", "purge")}
    for name in needs:
        if graph[name].kind == "dbt_cleanup":
            needs[name] |= readers


def _revisiting(graph: Graph) -> dict[str, Model]:
    """Each screen takes the stored rows that an erasure could change, as if they had just been read."""
    models = {"ephemeral.texts": graph["ephemeral.texts"].doing(graph["ephemeral.stored_texts"])}
    for screen in graph.values():
        if not (screen.revisits and screen.otherwise):
            continue
        condition, line = "true" if screen.revisits == "all" else screen.revisits, screen.lines["revisits"]
        select = f"select * from previous.{screen.table} where {condition}"
        models[screen.otherwise] = replace(graph[screen.otherwise], sql=select, file=screen.file, lines={"sql": line})
        models[screen.name] = replace(screen, replaces=screen.revisits, lines={**screen.lines, "replaces": line})
    return models


def _purges(graph: Graph) -> dict[str, Model]:
    """The models that take the erased out of the lasting tables. All others lose them along with their rows."""
    purges = []
    for model in graph.values():
        for cleared, condition in [(None, model.purges), *model.purges_cells.items()]:
            if condition is None:
                continue
            select = select_rows({each.name: each.sql_type for each in model.columns}, [])
            if cleared:
                kept = [
                    f"cast(null as {each.sql_type})" if each.name == cleared else each.name for each in model.columns
                ]
                select = f"select {', '.join(kept)} from previous.{model.table} where {condition}"
            name = f"purge.{model.table}_{cleared or 'rows'}"
            lines = dict.fromkeys(("sql", "replaces"), model.lines["purges_cells" if cleared else "purges"])
            purges.append(
                Purge(name, select, "purge", file=model.file, lines=lines, replaces=condition, target=model.name)
            )
    return {purge.name: purge for purge in purges}
