"""How Dagster shows an asset, and which checks it has."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import dagster as dg

from nexus_assets.compiler.lineage import Asset, lineage
from nexus_assets.compiler.model import Model, source_asset
from nexus_assets.config.project import Project
from nexus_assets.orchestration.naming import Names
from nexus_assets.runtime.asset_states import WORKING_TABLES
from nexus_assets.runtime.checks import check_names
from nexus_assets.runtime.loading import load_graph

WARNING_CHECK = "is_empty"
HOLD_CHECK = "not_held"


@dataclass(frozen=True)
class Loaded:
    """A project as Dagster has loaded it. Its files may have changed since."""

    project: Project
    names: Names
    assets: Mapping[str, Asset]
    """Each after its parents."""
    specs: Mapping[str, dg.AssetSpec]
    checks: Mapping[str, list[dg.AssetCheckSpec]]
    """By asset."""

    @property
    def partitions(self) -> dg.StaticPartitionsDefinition:
        """For every asset: Dagster skips or refuses a selection whose assets are partitioned differently."""
        return dg.StaticPartitionsDefinition(list(self.project.settings.entity_types))


def load_specs(project: Project, names: Names) -> Loaded:
    assets = lineage(load_graph(project), project.settings)
    specs = {name: _asset_spec(asset, names, project.settings.engine.type) for name, asset in assets.items()}
    for source in project.settings.sources:
        name = source_asset(source.name)
        specs[name] = specs[name].merge_attributes(deps=map(dg.AssetKey.from_user_string, source.deps))
    checks = {name: list(_check_specs(asset, names.key(name))) for name, asset in assets.items()}
    if project.settings.dbt:
        from nexus_assets.orchestration.dbt import add_dbt_specs

        add_dbt_specs(project, specs, checks)
    return Loaded(project, names, assets, specs, checks)


def column_schema(model: Model, types: Mapping[str, str]) -> dg.TableSchema:
    about = {column.name: column.about for column in model.columns}
    return dg.TableSchema([dg.TableColumn(name, kind.lower(), about.get(name)) for name, kind in types.items()])


def checked_steps(asset: Asset) -> list[Model]:
    return [step for step in asset.steps if step.is_stored and step.key and not step.is_view]


def _asset_spec(asset: Asset, names: Names, engine: str) -> dg.AssetSpec:
    model = asset.model
    metadata: dict[str, object] = {"file": model.file}
    if model.schema != "sources":
        metadata["dagster/table_name"] = model.name
    if model.columns:
        metadata["dagster/column_schema"] = column_schema(model, {each.name: each.sql_type for each in model.columns})
    if asset.steps:
        texts = (f"### {step.name}\n\n{step.about}\n\n{_sql_block(step)}" for step in asset.steps)
        metadata["steps"] = dg.MetadataValue.md("\n\n".join(texts))
    grain = f"Grain: one row per {model.grain}." if model.grain else ""
    return dg.AssetSpec(
        names.key(model.name),
        deps=map(names.key, asset.parents),
        description="\n\n".join(filter(None, [model.about, grain, _sql_block(model)])),
        group_name=names.of(model.layer),
        code_version=asset.version,
        kinds={engine},
        metadata=metadata,
        skippable=True,
    )


def _check_specs(asset: Asset, key: dg.AssetKey) -> Iterator[dg.AssetCheckSpec]:
    model = asset.model
    descriptions = {
        "schema": "It has every declared column, with its type.",
        "unique": f"No two rows have the same ({', '.join(model.key)}).",
        "references": f"Every {' and '.join(model.references)} points at a row that exists.",
    }
    for name in check_names(model):
        yield dg.AssetCheckSpec(name, asset=key, description=descriptions[name], blocking=True)
    if tables := ", ".join(f"`{step.name}`" for step in checked_steps(asset)):
        description = f"The keys and references of the tables behind it hold: {tables}."
        yield dg.AssetCheckSpec(WORKING_TABLES, asset=key, description=description, blocking=True)
    if model.name == "entities":
        description = "The latest build stayed within the limits under `hold_when`, or was accepted."
        yield dg.AssetCheckSpec(HOLD_CHECK, asset=key, description=description, blocking=True)
    if model.warn_by:
        yield dg.AssetCheckSpec(WARNING_CHECK, asset=key, description=f"Warns of any rows, by `{model.warn_by}`.")


def _sql_block(model: Model) -> str:
    """Indented, since a fence would end at any fence in the SQL's own text."""
    return "\n".join(f"    {line}" for line in model.sql.splitlines())
