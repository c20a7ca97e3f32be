"""The one entry point of the runtime: bring a project's results up to date."""

from collections.abc import Callable, Collection
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from datetime import UTC, datetime

import duckdb

from nexus_assets.compiler.model import Graph
from nexus_assets.compiler.plan import LastRun, Plan
from nexus_assets.compiler.planning import compile_plan
from nexus_assets.config.project import Project
from nexus_assets.engines.access import is_built, needs_repair, open_engine, open_results
from nexus_assets.engines.formats import migrate
from nexus_assets.engines.protocol import Engine
from nexus_assets.engines.publishing import Notify, writer_lock
from nexus_assets.errors import NexusError, suggestion
from nexus_assets.identity.overrides import remove_overrides
from nexus_assets.runtime import ledger
from nexus_assets.runtime.asset_states import asset_states, failed_states
from nexus_assets.runtime.checks import CheckError
from nexus_assets.runtime.execution import Execution, StepResult
from nexus_assets.runtime.file_notes import file_notes
from nexus_assets.runtime.last_run import read_last_run
from nexus_assets.runtime.ledger import Entry
from nexus_assets.runtime.loading import load_graph
from nexus_assets.runtime.unmatched import unmatched_names
from nexus_assets.sources.places.copies import drop_copies, keep_copies


@dataclass(frozen=True)
class Outcome:
    """What a build did. With no steps, everything was up to date and nothing was written."""

    graph: Graph
    entry: Entry
    """That of the run whose results are now published."""
    steps: tuple[StepResult, ...] = ()
    notes: tuple[str, ...] = ()
    """What it had to assume about files."""

    @property
    def account(self) -> str:
        removed = f", removed: {self.entry.inputs_removed:,}" if self.entry.inputs_removed else ""
        resolved = ", ".join(sorted(self.entry.resolved_types)) or "nothing"
        return "\n".join([f"Files read: {self.entry.inputs_read:,}{removed}. Resolved: {resolved}.", *self.notes])


def build(
    project: Project,
    *,
    entity_types: Collection[str] | None = None,
    full_refresh: bool = False,
    on_step: Callable[[StepResult], None] = lambda step: None,
    notify: Notify = lambda message: None,
) -> Outcome:
    """Compile, write, check, publish. If this raises, the last results are as they were.

    `entity_types` limits which types take in new data; the others' changes wait for a later run.
    """
    for name in entity_types or ():
        if name not in project.settings.entity_types:
            raise NexusError(f"{name!r} is not in entity_types.{suggestion(name, project.settings.entity_types)}")
    last, before, started_at = LastRun(), None, datetime.now(UTC).replace(tzinfo=None)
    try:
        with writer_lock(project, notify), ExitStack() as stack:
            if full_refresh or project.suppressions.exists():
                drop_copies(project)
            try:
                if is_built(project):
                    # Held until the end: a write to the old file during the run would be lost.
                    db = stack.enter_context(open_results(project, notify))
                    last, before = read_last_run(db), ledger.published_entry(db)
                graph, is_damaged = load_graph(project), needs_repair(project) or before is None
                plan = compile_plan(
                    project, graph, last, entity_types=entity_types, full_refresh=full_refresh, needs_repair=is_damaged
                )
                outcome = Outcome(graph, before) if before and not plan.steps else _run(plan, before, on_step, notify)
            except Exception as error:
                with suppress(NexusError):
                    ledger.record_unpublished(project, _failure(project, error, last.run_id + 1, started_at))
                raise
            ledger.record_unpublished(project, None)
            return outcome
    except (OSError, duckdb.IOException, duckdb.FatalException, duckdb.TransactionException) as error:
        raise NexusError(f"Cannot write the results in {project.root}: {{}}", values=[error]) from error


def _run(plan: Plan, before: Entry | None, on_step: Callable[[StepResult], None], notify: Notify) -> Outcome:
    if plan.is_erasing:
        remove_overrides(plan.project)
    with open_engine(plan.project) as engine:
        migrate(engine)
        execution, results = Execution(plan, engine), []
        resolved = frozenset(plan.project.settings.entity_types) - plan.left_out_types
        for result in execution.run():
            if result.model.name == "scope.identifiers":
                resolved &= _types_in_scope(engine)
            results.append(result)
            on_step(result)
        for warning in unmatched_names(engine, plan.project.settings):
            notify(warning)
        waiting = frozenset(
            name for (name,) in engine.rows("select distinct entity_type from work.pending_identifiers")
        )
        notes = tuple(file_notes(engine, plan))
        entry = Entry(
            run_id=plan.last.run_id + 1,
            started_at=plan.started_at,
            outcome="published",
            reasons=plan.reasons,
            inputs_read=len(execution.inputs_read),
            inputs_removed=len(plan.removed_inputs),
            resolved_types=resolved,
            waiting_types=waiting,
            assets=asset_states(engine, plan, results, before.assets if before else {}, waiting),
        )
        ledger.record_published(engine, entry)
        engine.publish()
        keep_copies(plan.project)
    return Outcome(plan.graph, entry, tuple(results), notes)


def _types_in_scope(engine: Engine) -> set[str]:
    select = "select distinct entity_type from work.identifiers semi join scope.identifiers using (identifier_key)"
    return {name for (name,) in engine.rows(select)}


def _failure(project: Project, error: Exception, run_id: int, started_at: datetime) -> Entry:
    cause = error.without_values if isinstance(error, NexusError) else type(error).__name__
    assets = failed_states(error, project.settings.entity_types) if isinstance(error, CheckError) else {}
    return Entry(run_id, started_at, "failed", error=cause, assets=assets)
