"""Gather the rows of the models that the config lists as `states` or `computed_traits`, and refuse bad ones."""

from collections.abc import Collection, Mapping

from nexus_assets.compiler.config_tables import select_rows
from nexus_assets.compiler.model import Model
from nexus_assets.config.settings import TraitType
from nexus_assets.engines.protocol import Engine
from nexus_assets.errors import NexusError
from nexus_assets.prose import counted, some_of
from nexus_assets.quoting import literal

_STATE_COLUMNS = {
    **dict.fromkeys(("entity_id", "state_name", "state_value", "trigger_event_id"), "varchar"),
    "state_entered_at": "timestamp",
    "state_exited_at": "timestamp",
    "state_numeric_value": "double",
}
_STATE_PROBLEMS = {
    "no state_name": "state_name is null",
    "a state_entered_at that is missing or not a time": "state_entered_at is null",
    "a state_exited_at that is not a time": "has_exit and state_exited_at is null",
    "a state_exited_at before the state_entered_at": "state_exited_at < state_entered_at",
    "a state_numeric_value that is not a number": "has_number and state_numeric_value is null",
}
_NUMBER = "try_cast(written as decimal(38, 9))"
# UTC, or null if it is not in ISO form: a plain cast drops offsets and reads `03-04-24` as in the year 3.
_TIME = "case when {0} like '____-%' then cast(try_cast({0} as timestamptz) as timestamp) end"
# Each gives a value's one spelling, or null. A plain cast would round 1.5 to an integer.
_CONVERSIONS: dict[TraitType, str] = {
    "integer": f"case when {_NUMBER} % 1 = 0 then try_cast({_NUMBER} as bigint) end",
    "numeric": f"case when {_NUMBER} is not null then written end",
    "boolean": "try_cast(written as boolean)",
    "date": "case when written like '____-%' then try_cast(written as date) end",
    "timestamp": _TIME.format("written"),
}


def select_state_rows(engine: Engine, models: Collection[Model]) -> str:
    selects = [_checked(engine, model, _state_rows(engine, model), _STATE_PROBLEMS) for model in models]
    return " union all ".join(selects) or select_rows(_STATE_COLUMNS, [])


def select_computed_rows(engine: Engine, models: Collection[Model], types: Mapping[str, TraitType]) -> str:
    if not models:
        return select_rows(dict.fromkeys(("entity_id", "trait_name", "trait_value", "source"), "varchar"), [])
    problems = {"no trait_name": "trait_name is null"} | {
        f"a value of {name} that is not of its type, {kind}": f"trait_name = {literal(name)} and trait_value is null"
        for name, kind in types.items()
    }
    rows = " union all ".join(_checked(engine, model, _computed_rows(model, types), problems) for model in models)
    _refuse_two_values(engine, rows)
    return rows


def _state_rows(engine: Engine, model: Model) -> str:
    present = {column.lower() for column in engine.columns(model.name) or ()}
    text = {column: _as_text(column if column in present else "null") for column in _STATE_COLUMNS}
    return f"""
        select
            {text["entity_id"]} as entity_id,
            trait_name({text["state_name"]}) as state_name,
            coalesce({text["state_value"]}, {text["state_numeric_value"]}) as state_value,
            {_TIME.format(text["state_entered_at"])} as state_entered_at,
            {_TIME.format(text["state_exited_at"])} as state_exited_at,
            try_cast({text["state_numeric_value"]} as double) as state_numeric_value,
            {text["trigger_event_id"]} as trigger_event_id,
            {text["state_exited_at"]} != 'infinity' as has_exit,
            {text["state_numeric_value"]} is not null as has_number
        from {model.name} as model"""


def _computed_rows(model: Model, types: Mapping[str, TraitType]) -> str:
    cases = " ".join(f"when {literal(name)} then cast({_CONVERSIONS[kind]} as varchar)" for name, kind in types.items())
    return f"""
        select entity_id, trait_name, case trait_name {cases} else written end as trait_value, source, file
        from (
            select
                cast(entity_id as varchar) as entity_id,
                trait_name({_as_text("trait_name")}) as trait_name,
                {_as_text("trait_value")} as written,
                cast(source as varchar) as source,
                {literal(model.file)} as file
            from {model.name}
        ) as texts
        where written is not null"""


def _as_text(column: str) -> str:
    """A column of any type as text, or null if it is blank."""
    return f"nullif(trim(cast({column} as varchar)), '')"


def _checked(engine: Engine, model: Model, rows: str, problems: Mapping[str, str]) -> str:
    """A model's rows, unless one meets a condition in `problems` or is of no known entity."""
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
            raise NexusError(f"{counted(count, 'row has', 'rows have')} {problem}.", place=model.file)
    return rows


def _refuse_two_values(engine: Engine, rows: str) -> None:
    found = engine.rows(f"""
        select trait_name, min(one_file), max(other_file), count(*), min(entity_id)
        from (
            select entity_id, trait_name, min(file) as one_file, max(file) as other_file
            from ({rows}) as given
            group by entity_id, trait_name
            having min(trait_value) != max(trait_value)
        ) as disagreements
        group by trait_name order by trait_name limit 1""")
    for name, one, other, count, entity_id in found:
        raise NexusError(
            f"more than one value of {name} for {some_of(['{}'], count)}. A trait has one value per entity.",
            place=" and ".join(sorted({one, other})),
            values=[repr(entity_id)],
        )
