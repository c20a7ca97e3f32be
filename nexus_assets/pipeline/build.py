"""The one entry point of the pipeline: bring a project's results up to date."""

from collections.abc import Callable, Collection
from contextlib import ExitStack
from dataclasses import dataclass, replace

import duckdb

from nexus_assets.config.project import Project
from nexus_assets.engines.access import is_built, needs_repair, open_engine, open_results
from nexus_assets.engines.formats import migrate
from nexus_assets.engines.publishing import Notify, writer_lock
from nexus_assets.errors import NexusError, suggestion
from nexus_assets.pipeline.execution import Step, execute
from nexus_assets.pipeline.graph import Graph
from nexus_assets.pipeline.manifest import Manifest, read_manifest
from nexus_assets.pipeline.runs import Run, plan_run
from nexus_assets.pipeline.suppression import MoreInputsNeededError
from nexus_assets.pipeline.unmatched import unmatched_names


@dataclass(frozen=True)
class Outcome:
    """What a build did. With no steps, everything was up to date and nothing was written."""

    graph: Graph
    steps: tuple[Step, ...] = ()
    inputs_read: int = 0
    inputs_removed: int = 0
    resolved_types: frozenset[str] = frozenset()
    """The entity types that had changes to resolve."""

    @property
    def account(self) -> str:
        removed = f", removed: {self.inputs_removed:,}" if self.inputs_removed else ""
        resolved = ", ".join(sorted(self.resolved_types)) or "nothing"
        return f"Files read: {self.inputs_read:,}{removed}. Resolved: {resolved}."


def build(
    project: Project,
    *,
    entity_types: Collection[str] | None = None,
    full_refresh: bool = False,
    on_step: Callable[[Step], None] = lambda step: None,
    notify: Notify = lambda message: None,
) -> Outcome:
    """Write, check, publish. If this raises, the last results are as they were.

    `entity_types` limits which types take in new data; the others' changes wait for a later run.
    """
    for name in entity_types or ():
        if name not in project.settings.entity_types:
            raise NexusError(f"{name!r} is not in entity_types.{suggestion(name, project.settings.entity_types)}")
    try:
        with writer_lock(project, notify), ExitStack() as stack:
            last = Manifest()
            if is_built(project):
                # Held until the end: a write to the old file during the run would be lost.
                last = read_manifest(stack.enter_context(open_results(project, notify)))
            run = plan_run(project, last, entity_types, full_refresh)
            if not run.has_work and not needs_repair(project):
                return Outcome(run.graph)
            while True:
                try:
                    return _publish(run, on_step, notify)
                except MoreInputsNeededError as more:
                    also = {key: run.inputs[key] for key in more.input_keys}
                    run = replace(run, stale_inputs={**run.stale_inputs, **also})
    except (OSError, duckdb.IOException, duckdb.FatalException, duckdb.TransactionException) as error:
        raise NexusError(f"Cannot write the results in {project.root}: {error}") from error


def _publish(run: Run, on_step: Callable[[Step], None], notify: Notify) -> Outcome:
    steps = []
    resolved = set(run.project.settings.entity_types) - run.left_out_types
    with open_engine(run.project) as engine:
        migrate(engine, run.last.version)
        for step in execute(run, engine):
            if step.model.name == "scope.identifiers":
                resolved &= {name for (name,) in engine.rows("select distinct entity_type from scope.identifiers")}
            steps.append(step)
            on_step(step)
        for warning in unmatched_names(engine, run.project.settings):
            notify(warning)
        engine.publish()
    return Outcome(run.graph, tuple(steps), len(run.stale_inputs), len(run.removed_inputs), frozenset(resolved))
