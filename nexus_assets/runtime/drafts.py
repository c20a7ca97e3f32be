"""Run a plan on a draft of the warehouse, which can then be looked at, and published or dropped."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from duckdb import DuckDBPyConnection

from nexus_assets.compiler.plan import LastRun, Plan
from nexus_assets.config.project import Project
from nexus_assets.engines.access import is_built, open_engine, open_warehouse
from nexus_assets.engines.formats import migrate
from nexus_assets.engines.protocol import Engine
from nexus_assets.engines.publishing import Notify
from nexus_assets.runtime.baseline import Baseline, baselines, read_baseline
from nexus_assets.runtime.comparison import Comparison
from nexus_assets.runtime.execution import Execution, StepResult
from nexus_assets.runtime.holds import find_holds
from nexus_assets.runtime.last_run import read_last_run
from nexus_assets.runtime.ledger import Entry, published_entry
from nexus_assets.runtime.renames import rename_stored_types
from nexus_assets.runtime.unmatched import unmatched_names

OnStep = Callable[[StepResult], None]


@dataclass(frozen=True)
class Published:
    """The results that a run starts from. The defaults describe a project that was never built."""

    db: DuckDBPyConnection | None = None
    last: LastRun = field(default_factory=LastRun)
    entry: Entry | None = None
    baseline: Baseline | None = None


@dataclass(frozen=True)
class Draft:
    engine: Engine
    comparison: Comparison
    steps: tuple[StepResult, ...]
    entry: Entry
    """Its outcome is `held` until the draft is published."""


@contextmanager
def open_published(project: Project, notify: Notify) -> Iterator[Published]:
    """Keep it open to the end of the run: a write to the old file meanwhile would be lost."""
    if not is_built(project):
        yield Published()
        return
    with open_warehouse(project, notify) as db:
        yield Published(db, read_last_run(db), published_entry(db), read_baseline(db))


@contextmanager
def run_draft(
    plan: Plan, published: Published, on_step: OnStep, notify: Notify, *, is_preview: bool = False
) -> Iterator[Draft]:
    """It writes nothing outside the draft. The caller holds the writer lock."""
    with open_engine(plan.project, is_preview=is_preview) as engine:
        migrate(engine)
        rename_stored_types(engine, plan)
        execution, results = Execution(plan, engine), []
        resolved = frozenset(plan.project.settings.entity_types) - plan.left_out_types
        for result in execution.run():
            if result.model.name == "scope.identifiers":
                resolved &= _types_in_scope(engine)
            results.append(result)
            on_step(result)
        for warning in unmatched_names(engine, plan.project.settings):
            notify(warning)
        comparison = Comparison(plan, engine, published.db, *baselines(engine, plan, published.baseline))
        waiting = engine.rows("select distinct entity_type from work.pending_identifiers")
        entry = Entry(
            run_id=comparison.run_id,
            started_at=plan.started_at,
            outcome="held",
            reasons=plan.reasons,
            inputs_read=len(execution.inputs_read),
            inputs_removed=len(plan.removed_inputs),
            resolved_types=resolved,
            waiting_types=frozenset(name for (name,) in waiting),
            changes=comparison.changes(),
            holds=() if plan.is_pinned else find_holds(comparison),
        )
        yield Draft(engine, comparison, tuple(results), entry)


def _types_in_scope(engine: Engine) -> set[str]:
    scoped = "scope.identifiers as scoped"
    select = f"select distinct entity_type from work.identifiers semi join {scoped} using (identifier_key)"
    return {name for (name,) in engine.rows(select)}
