"""All of a project's assets, as one step that builds, checks, publishes and then reports.

Dagster has no safe hook at the end of a run, so separate steps could not publish together.
"""

import time
from collections.abc import Iterator, Mapping
from graphlib import TopologicalSorter

import dagster as dg

from nexus_assets.compiler.lineage import Asset, lineage
from nexus_assets.config.project import Project, load_project
from nexus_assets.errors import NexusError
from nexus_assets.orchestration.console import show, without_values
from nexus_assets.orchestration.reports import Event, Report
from nexus_assets.orchestration.specs import asset_key, asset_spec, check_specs
from nexus_assets.runtime.build import build
from nexus_assets.runtime.execution import StepResult
from nexus_assets.runtime.loading import load_graph

ALL_TYPES_TAG = "nexus/all_types"

_SLOW_STEP_SECONDS = 2


def project_assets(project: Project) -> dg.AssetsDefinition:
    entity_types = list(project.settings.entity_types)
    assets = lineage(load_graph(project), entity_types)
    specs = [asset_spec(asset, project.settings.engine.type) for asset in assets.values()]
    checks = [check for asset in assets.values() for check in check_specs(asset)]
    if project.settings.dbt:
        from nexus_assets.orchestration.dbt import dbt_specs

        specs, tests = dbt_specs(project, specs)
        checks += tests
        # Assets must be reported after their parents, and dbt has just named more of those.
        order = list(
            TopologicalSorter({spec.key: [dep.asset_key for dep in spec.deps] for spec in specs}).static_order()
        )
        assets = {name: assets[name] for name in sorted(assets, key=lambda name: order.index(asset_key(name)))}

    @dg.multi_asset(
        name="nexus",
        specs=specs,
        check_specs=checks,
        can_subset=True,
        # One definition for all: Dagster skips or refuses a selection whose assets are partitioned differently.
        partitions_def=dg.StaticPartitionsDefinition(entity_types),
        backfill_policy=dg.BackfillPolicy.single_run(),
    )
    def nexus(context: dg.AssetExecutionContext) -> Iterator[Event]:
        yield from _materialize(context, project, assets, checks)

    return nexus


def _materialize(
    context: dg.AssetExecutionContext, loaded: Project, assets: Mapping[str, Asset], checks: list[dg.AssetCheckSpec]
) -> Iterator[Event]:
    def log_progress(step: StepResult) -> None:
        if step.seconds >= _SLOW_STEP_SECONDS:
            context.log.info(f"[{step.number}/{step.total}] {step.model.name}: {step.seconds:.1f} s")

    started = time.perf_counter()
    report = Report(context, loaded, assets, checks)
    try:
        project = load_project(loaded.root)
        entity_types = _chosen_types(context, loaded)
        outcome = build(project, entity_types=entity_types, on_step=log_progress, notify=context.log.info)
        seconds = time.perf_counter() - started
        context.log.info(f"Built in {seconds:.1f} s. {outcome.account}" if outcome.steps else "Up to date.")
        yield from report.success(project, outcome, entity_types)
        return
    except Exception as error:
        show(error)
        cause = without_values(error, loaded.settings.model_dump_json(include={"entity_types", "sources"}))
        yield from report.failure(error)
    # Raised out here, since Dagster would also store the error that was being handled.
    raise dg.Failure(f"{cause}\n\nThe whole message is on the console, and `nexus build` shows it again.")


def _chosen_types(context: dg.AssetExecutionContext, loaded: Project) -> list[str] | None:
    """None stands for all, including any that were configured after Dagster loaded the project."""
    known = list(loaded.settings.entity_types)
    if ALL_TYPES_TAG in context.run.tags:
        return None
    if not (chosen := list(context.partition_keys)):
        raise NexusError(f"The partition range runs backwards. The order is {', '.join(known)}.")
    return None if set(chosen) == set(known) else chosen
