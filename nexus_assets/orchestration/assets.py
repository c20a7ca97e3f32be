"""All of a project's assets, as one step that builds, checks, publishes and then reports.

Dagster has no safe hook at the end of a run, so separate steps could not publish together.
"""

import time
from collections.abc import Iterator

import dagster as dg
from pydantic import Field

from nexus_assets.config.project import load_project
from nexus_assets.engines.access import open_results
from nexus_assets.errors import NexusError
from nexus_assets.orchestration.check_reports import hold_result, measured_results, recorded_results, warning_results
from nexus_assets.orchestration.console import safe_message, show
from nexus_assets.orchestration.reports import Event, Report
from nexus_assets.orchestration.specs import Loaded
from nexus_assets.runtime.asset_states import failed_states
from nexus_assets.runtime.build import build
from nexus_assets.runtime.checks import CheckError
from nexus_assets.runtime.execution import StepResult
from nexus_assets.runtime.holds import HeldError
from nexus_assets.runtime.ledger import published_entry, unpublished_entry
from nexus_assets.runtime.loading import load_graph
from nexus_assets.runtime.summary import summarize

ALL_TYPES_TAG = "nexus/all_types"
HELD_TAG = "nexus/held"

_SLOW_STEP_SECONDS = 2
_WHERE_TO_LOOK = "The whole message is on the console, and `nexus build` shows it again."


class BuildConfig(dg.Config):
    accept: bool = Field(default=False, description="Publish a build that is held, as `nexus build --accept` does.")


def project_assets(loaded: Loaded) -> dg.AssetsDefinition:
    @dg.multi_asset(
        name=loaded.names.of("nexus"),
        specs=list(loaded.specs.values()),
        check_specs=[check for checks in loaded.checks.values() for check in checks],
        can_subset=True,
        partitions_def=loaded.partitions,
        backfill_policy=dg.BackfillPolicy.single_run(),
    )
    def nexus(context: dg.AssetExecutionContext, config: BuildConfig) -> Iterator[Event]:
        report = Report(context, loaded)
        try:
            yield from _materialize(report, config) if context.selected_asset_keys else _check(report)
            return
        except Exception as error:
            show(error)
            cause, advice = safe_message(error), _WHERE_TO_LOOK
            if isinstance(error, HeldError):
                context.instance.add_run_tags(context.run.run_id, {HELD_TAG: "true"})
                advice = f"In Dagster, accept it with the run config `ops.{loaded.names.of('nexus')}.config.accept`."
            yield from report.checks(_failed_checks(loaded, error))
        # Raised out here, since Dagster would also store the error that was being handled.
        raise dg.Failure(f"{cause}\n\n{advice}")

    return nexus


def _materialize(report: Report, config: BuildConfig) -> Iterator[Event]:
    context, loaded, started = report.context, report.loaded, time.perf_counter()

    def log_progress(step: StepResult) -> None:
        if step.seconds >= _SLOW_STEP_SECONDS:
            context.log.info(f"[{step.number}/{step.total}] {step.model.name}: {step.seconds:.1f} s")

    project = load_project(loaded.project.root)
    types = _chosen_types(context, loaded)
    outcome = build(project, entity_types=types, accept=config.accept, on_step=log_progress, notify=context.log.info)
    seconds = time.perf_counter() - started
    context.log.info(f"Built in {seconds:.1f} s. {outcome.account}" if outcome.steps else "Up to date.")
    if waiting := ", ".join(sorted(outcome.entry.waiting_types)):
        context.log.info(f"Changes are waiting for a run of: {waiting}.")
    with open_results(project) as db:
        summary = summarize(db, outcome.graph)
        for line in (*summary.lines(), *(outcome.entry.change_lines() if outcome.steps else ())):
            context.log.info(line)
        checks = [*recorded_results(loaded, outcome.entry.assets), *warning_results(loaded, summary.warnings)]
        yield from report.sync(db, outcome.entry, [*checks, hold_result(loaded, outcome.entry), *_dbt_tests(loaded)])


def _check(report: Report) -> Iterator[Event]:
    """A run of checks alone builds nothing, and looks at every published row."""
    loaded, chosen = report.loaded, report.context.selected_asset_check_keys
    project = load_project(loaded.project.root)
    with open_results(project) as db:
        warnings = warning_results(loaded, summarize(db, load_graph(project)).warnings)
        results = [*measured_results(loaded, db, chosen), *warnings, *_dbt_tests(loaded)]
        latest = unpublished_entry(project)
        if entry := latest if latest and latest.holds else published_entry(db):
            results.append(hold_result(loaded, entry))
    yield from (each for each in results if (each.asset_key, each.check_name) in chosen)


def _failed_checks(loaded: Loaded, error: Exception) -> Iterator[dg.AssetCheckResult]:
    if isinstance(error, CheckError):
        yield from recorded_results(loaded, failed_states(error, loaded.project.settings.entity_types))
    if isinstance(error, HeldError):
        yield hold_result(loaded, error.entry)
    yield from _dbt_tests(loaded, error)


def _dbt_tests(loaded: Loaded, error: Exception | None = None) -> Iterator[dg.AssetCheckResult]:
    if loaded.project.settings.dbt:
        from nexus_assets.orchestration.dbt import dbt_check_results

        yield from dbt_check_results(loaded.project, loaded.specs, error)


def _chosen_types(context: dg.AssetExecutionContext, loaded: Loaded) -> list[str] | None:
    """None stands for all, including any that were configured after Dagster loaded the project."""
    known = list(loaded.project.settings.entity_types)
    if ALL_TYPES_TAG in context.run.tags:
        return None
    if not (chosen := list(context.partition_keys)):
        raise NexusError(f"The partition range runs backwards. The order is {', '.join(known)}.")
    return None if set(chosen) == set(known) else chosen
