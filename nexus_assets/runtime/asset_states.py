"""What the ledger says of each source and result table after a run."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace

from nexus_assets.compiler.model import source_asset
from nexus_assets.compiler.plan import Plan
from nexus_assets.engines.protocol import Reader
from nexus_assets.quoting import quote
from nexus_assets.runtime.checks import CheckError, CheckResult
from nexus_assets.runtime.execution import StepResult

WORKING_TABLES = "working_tables"
"""The check that sums up those of the working tables behind an asset."""


@dataclass(frozen=True)
class AssetState:
    version: str = ""
    """When the last run that could have changed its rows started."""
    waiting_types: frozenset[str] = frozenset()
    """The entity types whose rows are not of that version yet."""
    rows: Mapping[str, int] | None = None
    """By entity type, or under `""` if they have none. None for a source, and for a view too large to count."""
    inputs: int | None = None
    """For a source, how many files and tables it has."""
    checks: tuple[CheckResult, ...] = ()


def asset_states(
    reader: Reader,
    plan: Plan,
    results: Collection[StepResult],
    before: Mapping[str, AssetState],
    waiting_types: frozenset[str],
) -> dict[str, AssetState]:
    """Every asset of a draft. One that this run left alone is as it was `before`."""
    version, resolved = plan.started_at.isoformat(), _resolved_models(plan)
    states = _source_states(plan, before)
    for result in (each for each in results if each.model.is_public):
        model, state = result.model, before.get(result.model.name)
        if result.has_changed or state is None:
            own = tuple(replace(check, rows_by_type=None) for check in result.checks)
            earlier = tuple(check for check in (state.checks if state else ()) if check.name == WORKING_TABLES)
            state = AssetState(version, rows=_count(reader, result), checks=own + earlier)
        steps = [each for each in results if model.name in each.model.owners(plan.project.settings.entity_types)]
        if summed := sum_up(check for step in steps for check in step.checks):
            state = replace(state, checks=(*(each for each in state.checks if each.name != WORKING_TABLES), summed))
        states[model.name] = replace(state, waiting_types=waiting_types if model.name in resolved else frozenset())
    return states


def failed_states(error: CheckError, entity_types: Collection[str]) -> dict[str, AssetState]:
    """The assets that a failed check belongs to."""
    if error.model.is_public:
        return {error.model.name: AssetState(checks=(error.result,))}
    result = replace(error.result, name=WORKING_TABLES, problem=f"{error.model.name}: {error.result.problem}")
    return dict.fromkeys(error.model.owners(entity_types), AssetState(checks=(result,)))


def sum_up(checks: Iterable[CheckResult]) -> CheckResult | None:
    """The result of `WORKING_TABLES`, from those of the tables. None if no table's rows were checked."""
    found = [check for check in checks if check.name == "unique" or check.failures]
    problems = "; ".join(check.problem for check in found if check.failures)
    coverage = "all" if all(check.coverage == "all" for check in found) else "changed"
    checked, failures = sum(check.checked for check in found), sum(check.failures for check in found)
    return CheckResult(WORKING_TABLES, checked, failures, problems, coverage) if found else None


def _source_states(plan: Plan, before: Mapping[str, AssetState]) -> dict[str, AssetState]:
    counts = Counter(each.feed.source.name for each in plan.inputs.values())
    changed = {each.feed.source.name for each in plan.stale_inputs.values()}
    states = {}
    for source in plan.project.settings.sources:
        last = before.get(source_asset(source.name))
        is_same = last is not None and last.inputs == counts[source.name] and source.name not in changed
        fresh = AssetState(plan.started_at.isoformat(), inputs=counts[source.name])
        states[source_asset(source.name)] = last if last and is_same else fresh
    return states


def _resolved_models(plan: Plan) -> set[str]:
    """The models that depend on resolution. The others hold the rows of every type as soon as they are read."""
    resolved: set[str] = set()
    for step in plan.steps:
        if step.model.layer == "resolution" or step.inputs & resolved:
            resolved.add(step.model.name)
    return resolved


def _count(reader: Reader, result: StepResult) -> Mapping[str, int] | None:
    model = result.model
    if model.is_view:
        return next((check.rows_by_type for check in result.checks if check.name == "unique"), None)
    table = ".".join(map(quote, model.name.split(".")))
    return dict(reader.rows(f"select {model.type_column} as kind, count(*) from {table} group by 1"))
