"""What dagster-dbt knows of a dbt project, laid over the assets that the graph already gives its models."""

from collections.abc import Iterator, Mapping
from typing import Any

import dagster as dg
from dagster_dbt import DagsterDbtTranslator, DagsterDbtTranslatorSettings, dbt_assets

from nexus_assets.compiler.dbt.files import PACKAGE
from nexus_assets.compiler.dbt.stages import TEST_RESULTS
from nexus_assets.config.project import Project
from nexus_assets.engines.access import open_results
from nexus_assets.runtime.dbt.calls import DbtError, Verdict
from nexus_assets.runtime.dbt.workspace import last_manifest

_UNIQUE_ID = "dagster_dbt/unique_id"


class _Translator(DagsterDbtTranslator):
    """An asset is named for its table, and `nexus_entities` is `entities`."""

    def get_asset_key(self, dbt_resource_props: Mapping[str, Any]) -> dg.AssetKey:
        if dbt_resource_props["resource_type"] == "source":
            return super().get_asset_key(dbt_resource_props)
        return dg.AssetKey(dbt_resource_props["alias"])


def dbt_specs(project: Project, specs: list[dg.AssetSpec]) -> tuple[list[dg.AssetSpec], list[dg.AssetCheckSpec]]:
    """The same assets, dbt's with their own lineage and docs, and a check for each dbt test."""
    definition = _definition(project)
    keys = {spec.key for spec in specs}
    theirs = {spec.key: spec for spec in definition.specs if spec.metadata[_UNIQUE_ID].split(".")[1] != PACKAGE}

    def enriched(spec: dg.AssetSpec, dbt: dg.AssetSpec) -> dg.AssetSpec:
        shown = {name: value for name, value in dbt.metadata.items() if name in ("dagster/column_schema", _UNIQUE_ID)}
        return spec.replace_attributes(
            deps={_unaliased(dep.asset_key, keys) for dep in dbt.deps},
            owners=dbt.owners,
            tags={name: value for name, value in dbt.tags.items() if not name.startswith("dagster/kind/")},
            kinds={"dbt", "duckdb"},
            metadata={**spec.metadata, **shown},
        )

    checks = [
        dg.AssetCheckSpec(check.name, asset=key, description=check.description, blocking=check.blocking)
        for check in definition.check_specs
        if (key := _unaliased(check.asset_key, keys)) in keys
    ]
    specs = [enriched(spec, theirs[spec.key]) if spec.key in theirs else spec for spec in specs]
    return [spec.merge_attributes(deps=_source_models(project, spec.key)) for spec in specs], checks


def dbt_check_results(project: Project, error: Exception | None = None) -> Iterator[dg.AssetCheckResult]:
    """The tests behind the published results or, given a build's error, those of the call that failed."""
    definition = _definition(project)
    checks = {check.metadata[_UNIQUE_ID]: check for check in definition.check_specs}
    if error:
        verdicts = error.verdicts if isinstance(error, DbtError) else []
    elif checks:
        with open_results(project) as db:
            verdicts = [Verdict(*row) for row in db.execute(f"select * from {TEST_RESULTS}").fetchall()]
    else:
        return
    for verdict in verdicts:
        if check := checks.get(verdict.unique_id):
            yield dg.AssetCheckResult(
                passed=verdict.status == "pass",
                asset_key=_unaliased(check.asset_key, set(definition.keys)),
                check_name=check.name,
                severity=dg.AssetCheckSeverity.WARN if verdict.status == "warn" else dg.AssetCheckSeverity.ERROR,
                metadata={"failing rows": verdict.failures or 0},
            )


def _source_models(project: Project, key: dg.AssetKey) -> set[dg.AssetKey]:
    """The dbt models whose rows first show in this asset."""
    return {
        dg.AssetKey(table.dbt)
        for source in project.settings.sources
        for name, table in source.tables.items()
        if table.dbt and key.path == [name if name in ("events", "touchpoints") else f"source_{name}"]
    }


def _definition(project: Project) -> dg.AssetsDefinition:
    """Only its specs are used: the pipeline runs dbt, on the working copy."""
    translator = _Translator(DagsterDbtTranslatorSettings(enable_asset_checks=True))
    return dbt_assets(manifest=last_manifest(project), name="dbt", dagster_dbt_translator=translator)(lambda: None)


def _unaliased(key: dg.AssetKey, keys: set[dg.AssetKey]) -> dg.AssetKey:
    plain = dg.AssetKey(key.path[-1].removeprefix("nexus_"))
    return plain if plain in keys else key
