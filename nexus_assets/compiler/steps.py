"""Work out a plan's steps: for each model its final SQL, its place in the order and its way of writing."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache

from nexus_assets.compiler.config_tables import config_constants, run_constants
from nexus_assets.compiler.erasing import erasure_models, order_cleanup, order_purges
from nexus_assets.compiler.graph import RUN_TABLES
from nexus_assets.compiler.model import READ_STEP, Graph, Model
from nexus_assets.compiler.ordering import build_order, declared_inputs, reachable
from nexus_assets.compiler.plan import PART_ROWS, Part, Plan, Step, Write
from nexus_assets.compiler.rendering import Rendered, Renderer
from nexus_assets.errors import NexusError
from nexus_assets.identity.suppressions import read_suppressions

_ALL_ROWS, _NO_ROWS = "true", "false"


def with_steps(plan: Plan) -> Plan:
    graph = {**plan.graph, **erasure_models(plan)}
    constants = config_constants(plan.project.settings, read_suppressions(plan.project))
    constants |= run_constants(plan.left_out_types, plan.has_unread_inputs, plan.last.started_at, plan.is_erasing)
    renderer = Renderer(graph, constants, _limiting_scopes(plan))
    render = cache(lambda name: _render(renderer, graph[name]))
    actions = ("assertion", "report", "purge", *["reread"] * (plan.has_unread_inputs and not plan.is_pinned))
    goals = {name for name, model in graph.items() if model.is_stored or model.kind in actions}
    parts = {name: _part(renderer, graph[name]) for name in goals if graph[name].checked_on}
    for_checks = {name: reads for name, (_, reads) in parts.items()}
    needed = reachable(goals, lambda name: render(name)[0].reads | for_checks.get(name, set()))
    rendered = {name: render(name)[0] for name in needed}
    needs = _needs(rendered, graph)
    order = build_order(goals, {name: needs[name] | for_checks.get(name, set()) for name in needs}, graph)

    watched = {name for each in rendered.values() for name in each.changes}
    steps: dict[str, Step] = {}
    for name in order:
        model, condition, inputs = graph[name], render(name)[1], frozenset(rendered[name].reads)
        write = _write(plan, model, condition, inputs, name in watched)
        repeats = _since_reading(name, steps, rendered) if model.kind == "reread" else ()
        reason, part = _reason(plan, model), parts[name][0] if name in parts else None
        steps[name] = Step(model, rendered[name].sql, inputs, write, condition, reason, part, name in watched, repeats)
    previous = sorted({name for each in rendered.values() for name in each.previous})
    return replace(
        plan, steps=_with_frees(steps, rendered, for_checks), previous=tuple(map(graph.__getitem__, previous))
    )


def _limiting_scopes(plan: Plan) -> set[str]:
    """The others hold everything, and so are neither built nor tested against."""
    if not plan.is_full:
        return {name for name, model in plan.graph.items() if model.schema == "scope"}
    by_type = {"scope.identifiers", "scope.regrouped", "scope.affected"} if plan.left_out_types else set()
    return by_type | ({"scope.inputs"} if plan.has_unread_inputs else set())


def _render(renderer: Renderer, model: Model) -> tuple[Rendered, str]:
    """A model's SELECT, with all that the model reads, and the condition that the rows to write again meet."""
    rendered = renderer.select(model)
    if rendered.is_scoped and model.is_stored and not model.is_view and model.replaces is None:
        cause = "it selects the rows of a scope, so `replaces` must say which stored rows they take the place of"
        raise NexusError(cause, place=f"{model.file}, line {model.lines['creates']}")
    rendered.reads |= declared_inputs(model)
    if model.replaces is None or model.replaces == "all":
        return rendered, _NO_ROWS if model.kind == "log" else _ALL_ROWS
    condition = renderer.condition(model, "replaces", model.replaces)
    rendered.add(condition)
    return rendered, _ALL_ROWS if set(condition.sql.split()) <= {"true", "or"} else condition.sql


def _part(renderer: Renderer, view: Model) -> tuple[Part, set[str]]:
    """The part of a view that its header says to check, and the models that it takes to find those rows."""
    rows = renderer.condition(view, "checked_on", f"* from {view.checked_on}")
    [table] = (name for name in rows.reads if renderer.graph[name].is_stored)
    select = replace(renderer, stand_ins={table: PART_ROWS}).select(view)
    if PART_ROWS not in select.reads:
        raise NexusError(f"the view does not read {table}", place=f"{view.file}, line {view.lines['checked_on']}")
    return Part(table, f"select {rows.sql}", select.sql), rows.reads


def _needs(rendered: Mapping[str, Rendered], graph: Graph) -> dict[str, set[str]]:
    """What each model must come after."""
    needs = {
        name: each.reads | {graph[name].target_of(column)[0] for column in graph[name].references}
        for name, each in rendered.items()
    }
    for name, each in rendered.items():
        for table in each.previous - {name}:
            needs[table].add(name)
    order_cleanup(needs, graph)
    order_purges(needs, rendered, graph)
    return needs


def _write(plan: Plan, model: Model, condition: str, inputs: frozenset[str], is_watched: bool) -> Write:
    if model.is_view:
        return "create" if _reason(plan, model) or _may_have_new_columns(plan.graph, model, inputs) else "keep"
    if model.constraints or model.kind == "purge":
        return "replace"
    if not model.is_stored or plan.last.run_id == 0:
        return "create"
    if is_watched or (model.key and condition not in (_ALL_ROWS, _NO_ROWS) and not plan.is_full):
        return "merge"
    return "create" if condition == _ALL_ROWS else "replace"


def _may_have_new_columns(graph: Graph, view: Model, inputs: frozenset[str]) -> bool:
    # A working view shows how the engine stores labels, which a new label changes.
    return view.schema == "work" or any(
        graph[name].has_more_columns or (graph[name].is_public and not graph[name].is_packaged) for name in inputs
    )


def _reason(plan: Plan, model: Model) -> str | None:
    if not model.is_stored or model.name in RUN_TABLES:
        return "it is made for each run"
    if plan.is_full:
        return "everything is worked out again"
    return "its definition changed" if plan.is_redefined(model.name) else None


def _since_reading(name: str, steps: Mapping[str, Step], rendered: Mapping[str, Rendered]) -> tuple[Step, ...]:
    """The read step, and the steps on the way from it to this model."""
    on_the_way, repeated = reachable([name], lambda each: rendered[each].reads), {READ_STEP: steps[READ_STEP]}
    for each, step in steps.items():
        if each in on_the_way and not step.inputs.isdisjoint(repeated):
            repeated[each] = step
    return tuple(repeated.values())


def _with_frees(
    steps: Mapping[str, Step], rendered: Mapping[str, Rendered], for_checks: Mapping[str, set[str]]
) -> tuple[Step, ...]:
    temporary: dict[str, set[str]] = {}
    for name, step in steps.items():
        temporary[name] = {
            each for each in step.inputs.union(for_checks.get(name, ())) if not steps[each].model.is_stored
        }
        temporary[name] |= {f"changes.{steps[each].model.table}" for each in rendered[name].changes}
        # To read a temporary view, or to run a step again, is to read what that reads.
        views = [steps[each] for each in step.inputs if steps[each].model.is_view and not steps[each].model.is_stored]
        temporary[name].update(*(temporary[other.model.name] for other in (*views, *step.repeats)))
    last_user = {table: name for name, tables in temporary.items() for table in tables}
    return tuple(
        replace(step, frees=tuple(sorted(table for table in temporary[name] if last_user[table] == name)))
        for name, step in steps.items()
    )
