"""What state models and computed trait models have in common: a list in the config, set columns, and known entities."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

from nexus_assets.engines.protocol import Engine
from nexus_assets.errors import NexusError, suggestion
from nexus_assets.pipeline.model import Column, Model


def listed_models(
    setting: str, listed: Iterable[str], columns: Iterable[str], graph: Mapping[str, Model], own: Collection[str]
) -> dict[str, Model]:
    """The models that a setting names, each with a check that it has these columns, of any type."""
    models = {}
    for written in listed:
        if (name := written.lower().removesuffix(".sql").removesuffix(".py")) not in own:
            raise NexusError(
                f"nexus.yaml: {setting}: no model is named {written!r}, in models/ or in a dbt project."
                f"{suggestion(name, own)}"
            )
        declared = tuple(Column(column, "") for column in columns)
        # The version changes so that a model is checked when it is first listed.
        version = f"{graph[name].version} {setting}"
        models[name] = replace(graph[name], columns=declared, has_more_columns=True, version=version)
    return models


def as_text(column: str) -> str:
    """A column of any type as text, or null if it is blank."""
    return f"nullif(trim(cast({column} as varchar)), '')"


def as_time(text: str) -> str:
    """UTC, or null if it is not in ISO form: a plain cast drops offsets and reads `03-04-24` as in the year 3."""
    return f"case when {text} like '____-%' then cast(try_cast({text} as timestamptz) as timestamp) end"


def refuse_bad_rows(engine: Engine, model: Model, rows: str, problems: Mapping[str, str]) -> None:
    """Fail if any of a model's rows meets one of the conditions in `problems`, or is of no known entity.

    The message has counts and no values, since Dagster keeps it for ever.
    """
    problems = {
        "an entity_id that no entity has. Take ids from resolved_entity_identifiers": "known.entity_id is null",
        **problems,
    }
    counts = ", ".join(f"count(*) filter (where {condition})" for condition in problems.values())
    [found] = engine.rows(
        f"select {counts} from ({rows}) as given "
        "left join (select entity_id from work.live_entities) as known on given.entity_id = known.entity_id"
    )
    for problem, count in zip(problems, found, strict=True):
        if count:
            raise NexusError(f"{model.file}: {count:,} {'row has' if count == 1 else 'rows have'} {problem}.")
