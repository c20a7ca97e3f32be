"""Feed `states` from the models that the config lists, and give `entity_states` a column per state name."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from nexus_assets.config.settings import Settings, trait_name
from nexus_assets.engines.protocol import Engine
from nexus_assets.errors import NexusError
from nexus_assets.fingerprints import fingerprint
from nexus_assets.pipeline.model import Model
from nexus_assets.pipeline.rule_tables import select_rows
from nexus_assets.pipeline.trait_columns import free_name
from nexus_assets.pipeline.user_models.listed import as_text, as_time, listed_models, refuse_bad_rows
from nexus_assets.quoting import literal, quote

if TYPE_CHECKING:
    from nexus_assets.pipeline.runs import Run

MAX_STATES = 500
_REQUIRED = ("entity_id", "entity_type", "state_name", "state_value", "state_entered_at")
_OPTIONAL = ("state_exited_at", "state_numeric_value", "trigger_event_id")
_TYPES = {"state_entered_at": "timestamp", "state_exited_at": "timestamp", "state_numeric_value": "double"}
_PROBLEMS = {
    "no state_name": "state_name is null",
    "a state_entered_at that is missing or not a time": "state_entered_at is null",
    "a state_exited_at that is not a time": "has_exit and state_exited_at is null",
    "a state_exited_at before the state_entered_at": "state_exited_at < state_entered_at",
    "a state_numeric_value that is not a number": "has_number and state_numeric_value is null",
}
_WRITTEN_NAME = re.compile(r"'([^'{\n]+)'\s+as\s+state_name\b", re.IGNORECASE)


def with_states(settings: Settings, graph: dict[str, Model], own: Collection[str]) -> dict[str, Model]:
    models = listed_models("states", settings.states, _REQUIRED, graph, own)
    intervals = replace(
        graph["work.state_intervals"],
        inputs=frozenset(models),
        version=fingerprint(sorted(models)),
        variables=partial(_checked_rows, models.values()),
    )
    # A state that nobody is in yet keeps its column, or the models that read it would fail.
    written = {trait_name(name) for model in models.values() for name in _WRITTEN_NAME.findall(model.sql)}
    periods = replace(graph["entity_states"], variables=partial(_state_columns, graph["entity_states"], written))
    return graph | models | {intervals.name: intervals, periods.name: periods}


def _checked_rows(models: Collection[Model], engine: Engine, run: "Run") -> Mapping[str, str]:
    selects = [_rows(engine, model) for model in models]
    for model, select in zip(models, selects, strict=True):
        refuse_bad_rows(engine, model, select, _PROBLEMS)
    nothing = select_rows(dict.fromkeys(_REQUIRED + _OPTIONAL, "varchar") | _TYPES, [])
    return {"state_rows": " union all ".join(selects) or nothing}


def _rows(engine: Engine, model: Model) -> str:
    present = {column.lower() for column in engine.columns(model.name) or ()}
    text = {column: as_text(column if column in present else "null") for column in _REQUIRED + _OPTIONAL}
    return f"""
        select
            {text["entity_id"]} as entity_id,
            trait_name({text["state_name"]}) as state_name,
            coalesce({text["state_value"]}, {text["state_numeric_value"]}) as state_value,
            {as_time(text["state_entered_at"])} as state_entered_at,
            {as_time(text["state_exited_at"])} as state_exited_at,
            try_cast({text["state_numeric_value"]} as double) as state_numeric_value,
            {text["trigger_event_id"]} as trigger_event_id,
            {text["state_exited_at"]} != 'infinity' as has_exit,
            {text["state_numeric_value"]} is not null as has_number
        from {model.name} as model"""


def _state_columns(periods: Model, written: set[str], engine: Engine, run: "Run") -> Mapping[str, str]:
    found = engine.rows(f"select distinct state_name from work.state_intervals limit {MAX_STATES + 1}")
    if len(found) > MAX_STATES:
        raise NexusError(
            f"There are more than {MAX_STATES} state names, and each is a column of entity_states. "
            "Is a value or an id being used as a name?"
        )
    names = frozenset(written | {name for (name,) in found})
    aliases = {name: f"state_{number}" for number, name in enumerate(sorted(names))}
    fixed = [column.name for column in periods.columns]
    return {
        "state_values": "".join(
            f", max(state_value) filter (where state_name = {literal(name)}) as {alias}"
            for name, alias in aliases.items()
        ),
        "state_aliases": "".join(f", {alias}" for alias in aliases.values()),
        "state_columns": "".join(
            f", periods.{alias} as {quote(free_name(name, 'state_', fixed, names))}" for name, alias in aliases.items()
        ),
    }
