"""What dagster-dbt knows of a dbt project, laid over the assets that the graph already gives its models."""

from collections.abc import Container, Iterator, Mapping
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


def add_dbt_specs(project: Project, specs: dict[str, dg.AssetSpec], checks: dict[str, list[dg.AssetCheckSpec]]) -> None:
    """Give dbt's assets their docs, owners and dbt sources, and a check for each dbt test."""
    definition = _definition(project)
    for theirs in definition.specs:
        name = theirs.key.path[-1]
        if theirs.metadata[_UNIQUE_ID].split(".")[1] != PACKAGE and name in specs:
            shown = {
                key: value for key, value in theirs.metadata.items() if key in ("dagster/column_schema", _UNIQUE_ID)
            }
            tags = {key: value for key, value in theirs.tags.items() if not key.startswith("dagster/kind/")}
            sources = [dep.asset_key for dep in theirs.deps if len(dep.asset_key.path) > 1]
            spec = specs[name].replace_attributes(owners=theirs.owners, tags=tags, kinds={"dbt", "duckdb"})
            specs[name] = spec.merge_attributes(deps=sources, metadata=shown)
    for test in definition.check_specs:
        if (name := _asset_of(test, specs)) in specs:
            key = specs[name].key
            checks[name].append(
                dg.AssetCheckSpec(test.name, asset=key, description=test.description, blocking=test.blocking)
            )


def dbt_check_results(
    project: Project, specs: Mapping[str, dg.AssetSpec], error: Exception | None = None
) -> Iterator[dg.AssetCheckResult]:
    """The tests behind the published results or, given a build's error, those of the call that failed."""
    tests = {test.metadata[_UNIQUE_ID]: test for test in _definition(project).check_specs}
    verdicts = error.verdicts if isinstance(error, DbtError) else []
    if tests and not error:
        with open_results(project) as db:
            verdicts = [Verdict(*row) for row in db.execute(f"select * from {TEST_RESULTS}").fetchall()]
    for verdict in verdicts:
        if (test := tests.get(verdict.unique_id)) and (name := _asset_of(test, specs)) in specs:
            yield dg.AssetCheckResult(
                passed=verdict.status == "pass",
                asset_key=specs[name].key,
                check_name=test.name,
                severity=dg.AssetCheckSeverity.WARN if verdict.status == "warn" else dg.AssetCheckSeverity.ERROR,
                metadata={"failing rows": verdict.failures or 0},
            )


def _definition(project: Project) -> dg.AssetsDefinition:
    """Only its specs are used: the runtime calls dbt, on the draft."""
    translator = _Translator(DagsterDbtTranslatorSettings(enable_asset_checks=True))
    return dbt_assets(manifest=last_manifest(project), name="dbt", dagster_dbt_translator=translator)(lambda: None)


def _asset_of(test: dg.AssetCheckSpec, assets: Container[str]) -> str:
    name = "/".join(test.asset_key.path)
    return name if name in assets else name.removeprefix("nexus_")
