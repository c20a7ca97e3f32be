"""Feed `computed_traits` from the models that the config lists."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from nexus_assets.config.settings import Settings, TraitType
from nexus_assets.engines.protocol import Engine
from nexus_assets.errors import NexusError
from nexus_assets.fingerprints import fingerprint
from nexus_assets.pipeline.model import Model
from nexus_assets.pipeline.rule_tables import select_rows
from nexus_assets.pipeline.user_models.listed import as_text, as_time, listed_models, refuse_bad_rows
from nexus_assets.quoting import literal

if TYPE_CHECKING:
    from nexus_assets.pipeline.runs import Run

_COLUMNS = ("entity_id", "entity_type", "trait_name", "trait_value", "source")
_NUMBER = "try_cast(written as decimal(38, 9))"
# Each gives a value's one spelling, or null. A plain cast would round 1.5 to an integer.
_CONVERSIONS: dict[TraitType, str] = {
    "integer": f"case when {_NUMBER} % 1 = 0 then try_cast({_NUMBER} as bigint) end",
    "numeric": f"case when {_NUMBER} is not null then written end",
    "boolean": "try_cast(written as boolean)",
    "date": "case when written like '____-%' then try_cast(written as date) end",
    "timestamp": as_time("written"),
}


def with_computed_traits(settings: Settings, graph: dict[str, Model], own: Collection[str]) -> dict[str, Model]:
    models = listed_models("computed_traits", settings.computed_traits, _COLUMNS, graph, own)
    computed = replace(
        graph["computed_traits"],
        inputs=frozenset(models),
        version=fingerprint(sorted(models), sorted(settings.trait_types.items())),
        variables=partial(_checked_rows, models.values()),
    )
    return graph | models | {computed.name: computed}


def _checked_rows(models: Collection[Model], engine: Engine, run: "Run") -> Mapping[str, str]:
    if not models:
        return {"computed_rows": select_rows(dict.fromkeys(_COLUMNS, "varchar"), [])}
    types = run.project.settings.trait_types
    problems = {"no trait_name": "trait_name is null"} | {
        f"a value of {name} that is not of its type, {kind}": f"trait_name = {literal(name)} and trait_value is null"
        for name, kind in types.items()
    }
    for model in models:
        refuse_bad_rows(engine, model, _rows(model, types), problems)
    rows = " union all ".join(_rows(model, types) for model in models)
    _refuse_rivals(engine, rows)
    return {"computed_rows": rows}


def _rows(model: Model, types: Mapping[str, TraitType]) -> str:
    cases = " ".join(f"when {literal(name)} then cast({_CONVERSIONS[kind]} as varchar)" for name, kind in types.items())
    return f"""
        select entity_id, trait_name, case trait_name {cases} else written end as trait_value, source, file
        from (
            select
                cast(entity_id as varchar) as entity_id,
                trait_name({as_text("trait_name")}) as trait_name,
                {as_text("trait_value")} as written,
                cast(source as varchar) as source,
                {literal(model.file)} as file
            from {model.name}
        ) as texts
        where written is not null"""


def _refuse_rivals(engine: Engine, rows: str) -> None:
    rivals = engine.rows(f"""
        select trait_name, min(one_file), max(other_file), count(*), min(entity_id)
        from (
            select entity_id, trait_name, min(file) as one_file, max(file) as other_file
            from ({rows}) as given
            group by entity_id, trait_name
            having min(trait_value) != max(trait_value)
        ) as rivals
        group by trait_name order by trait_name limit 1""")
    for name, one, other, count, entity_id in rivals:
        raise NexusError(
            f"{' and '.join(sorted({one, other}))}: more than one value of {name} for "
            f"{entity_id!r}{f' and {count - 1:,} more' if count > 1 else ''}. A trait has one value per entity."
        )
