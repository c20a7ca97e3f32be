"""How Dagster shows an asset, and which checks it has."""

from collections.abc import Iterator, Mapping

import dagster as dg

from nexus_assets.compiler.lineage import Asset
from nexus_assets.compiler.model import Model

WARNING_CHECK = "is_empty"


def asset_key(name: str) -> dg.AssetKey:
    return dg.AssetKey(name.split("."))


def asset_spec(asset: Asset, engine: str) -> dg.AssetSpec:
    model = asset.model
    metadata: dict[str, object] = {"dagster/table_name": model.name}
    if model.columns:
        metadata["dagster/column_schema"] = column_schema(model, {each.name: each.sql_type for each in model.columns})
    if model.file:
        metadata["file"] = model.file
    if asset.steps:
        metadata["steps"] = dg.MetadataValue.md("\n\n".join(map(_step_text, asset.steps)))
    grain = f"Grain: one row per {model.grain}." if model.grain else ""
    return dg.AssetSpec(
        asset_key(model.name),
        deps=map(asset_key, asset.parents),
        description="\n\n".join(filter(None, [model.about, grain, _sql_block(model)])),
        group_name=model.layer or None,
        code_version=asset.version,
        kinds={engine},
        metadata=metadata,
        skippable=True,
    )


def column_schema(model: Model, types: Mapping[str, str]) -> dg.TableSchema:
    about = {column.name: column.about for column in model.columns}
    return dg.TableSchema([dg.TableColumn(name, kind.lower(), about.get(name)) for name, kind in types.items()])


def check_specs(asset: Asset) -> Iterator[dg.AssetCheckSpec]:
    """The checks that the build makes. A view has those of the tables that hold its rows."""
    model, key = asset.model, asset_key(asset.model.name)
    keys = [
        f"`{table.name}` ({columns})"
        for table in asset.tables
        for columns in (", ".join(table.key), *table.unique)
        if columns
    ]
    references = [f"`{table.name}.{column}`" for table in asset.tables for column in table.references]
    blocking = {
        "schema": model.columns and "It has every declared column, with its type.",
        "unique": keys and f"No key repeats in {', '.join(keys)}.",
        "references": references and f"No id points nowhere in {', '.join(references)}.",
    }
    for name, description in blocking.items():
        if description:
            yield dg.AssetCheckSpec(name, asset=key, description=description, blocking=True)
    if model.warn_by:
        yield dg.AssetCheckSpec(WARNING_CHECK, asset=key, description=f"Warns of any rows, by `{model.warn_by}`.")


def _step_text(step: Model) -> str:
    return f"### {step.name}\n\n{step.about}\n\n{_sql_block(step)}"


def _sql_block(model: Model) -> str:
    """Indented, since a fence would end at any fence in the SQL's own text."""
    return "\n".join(f"    {line}" for line in model.sql.splitlines())
