"""Tell Dagster what a build did: counts, columns and check results, and never a value."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import dagster as dg

from nexus_assets.compiler.lineage import Asset
from nexus_assets.config.project import Project
from nexus_assets.engines.access import open_results
from nexus_assets.orchestration.counts import Counter
from nexus_assets.orchestration.specs import WARNING_CHECK, asset_key, check_specs
from nexus_assets.runtime.build import Outcome
from nexus_assets.runtime.checks import CheckError
from nexus_assets.runtime.summary import summarize

Event = dg.MaterializeResult[None] | dg.AssetMaterialization | dg.AssetCheckResult | dg.AssetCheckEvaluation


@dataclass(frozen=True)
class Report:
    """The events of one run. They cover what was selected, and whatever else the build changed."""

    context: dg.AssetExecutionContext
    loaded: Project
    assets: Mapping[str, Asset]
    checks: list[dg.AssetCheckSpec]

    def success(self, project: Project, outcome: Outcome, entity_types: list[str] | None) -> Iterator[Event]:
        changed = {step.model.name for step in outcome.steps if step.has_changed}
        changed -= {
            f"resolved_{name}_identifiers"
            for name in project.settings.entity_types.keys() - outcome.entry.resolved_types
        }
        partitions = entity_types or list(self.loaded.settings.entity_types)
        reported = set()
        with open_results(project) as db:
            summary = summarize(db, outcome.graph)
            for line in summary.lines():
                self.context.log.info(line)
            counter = Counter(db)
            for name, asset in self.assets.items():
                key = asset_key(name)
                is_selected = key in self.context.selected_asset_keys
                if name not in outcome.graph or not (is_selected or name in changed):
                    continue
                reported.add(key)
                # One type's asset has nothing to say of the others, and saying so would cost types times types events.
                own = [] if is_selected else [each for each in partitions if name == f"resolved_{each}_identifiers"]
                for partition, metadata in counter.describe(asset, own or partitions).items():
                    if is_selected and partition in self.context.partition_keys:
                        self.context.add_asset_metadata(metadata, asset_key=key, partition_key=partition)
                    else:
                        yield dg.AssetMaterialization(key, partition=partition, metadata=metadata)
                if is_selected:
                    yield dg.MaterializeResult(asset_key=key)

        # The results were published, so they have passed every blocking check.
        for name, asset in self.assets.items():
            if name in outcome.graph:
                for check in check_specs(asset):
                    if check.asset_key in reported or check.key in self.context.selected_asset_check_keys:
                        yield self._event(_result(check, summary.warnings.get(name, {})))
        yield from self._dbt_tests()

    def failure(self, error: Exception) -> Iterator[Event]:
        if isinstance(error, CheckError):
            for name, asset in self.assets.items():
                has_check = any(check.name == error.result.name for check in check_specs(asset))
                if has_check and error.model in (model.name for model in (asset.model, *asset.tables, *asset.steps)):
                    yield self._event(
                        dg.AssetCheckResult(
                            passed=False,
                            asset_key=asset_key(name),
                            check_name=error.result.name,
                            description=str(error),
                        )
                    )
        yield from self._dbt_tests(error)

    def _dbt_tests(self, error: Exception | None = None) -> Iterator[Event]:
        if self.loaded.settings.dbt:
            from nexus_assets.orchestration.dbt import dbt_check_results

            known = {(check.asset_key, check.name) for check in self.checks}
            for result in dbt_check_results(self.loaded, error):
                if (result.asset_key, result.check_name) in known:
                    yield self._event(result)

    def _event(self, result: dg.AssetCheckResult) -> Event:
        """A step may give results for its selected checks alone. The others' go straight into the log."""
        [check] = (each for each in self.checks if (each.asset_key, each.name) == (result.asset_key, result.check_name))
        if check.key in self.context.selected_asset_check_keys:
            return result
        return dg.AssetCheckEvaluation(
            check.asset_key,
            check.name,
            result.passed,
            result.metadata,
            severity=result.severity,
            description=result.description,
            blocking=check.blocking,
        )


def _result(check: dg.AssetCheckSpec, warnings: Mapping[str, int]) -> dg.AssetCheckResult:
    if check.name != WARNING_CHECK:
        return dg.AssetCheckResult(passed=True, asset_key=check.asset_key, check_name=check.name)
    return dg.AssetCheckResult(
        passed=not warnings,
        asset_key=check.asset_key,
        check_name=check.name,
        severity=dg.AssetCheckSeverity.WARN,
        metadata={"rows": sum(warnings.values()), **warnings},
    )
