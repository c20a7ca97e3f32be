"""Refuse models that cannot take a place in the graph, and say why."""

import re
from collections.abc import Collection, Iterable, Mapping

from nexus_assets.compiler.model import Model
from nexus_assets.compiler.syntax import reserved_words
from nexus_assets.errors import NexusError, suggestion


def refuse_bad_names(models: Collection[Model], packaged: Mapping[str, Model]) -> None:
    taken = dict.fromkeys(packaged, "one of the result tables")
    reserved = reserved_words() if models else set()
    for model in models:
        if not re.fullmatch(r"[a-z_][a-z0-9_]*", model.name) or model.name in reserved:
            raise NexusError(
                f"a table cannot be named {model.name!r}. Rename the model: "
                "start with a letter, use only letters, digits and _, and avoid SQL's own words.",
                place=model.file,
            )
        if model.name in taken:
            raise NexusError(f"its name is taken by {taken[model.name]}. Rename the model.", place=model.file)
        taken[model.name] = model.file


def refuse_unknown_tables(models: Iterable[Model], graph: Mapping[str, Model]) -> None:
    readable = {name for name, model in graph.items() if model.schema == "main"}
    for model in models:
        for table in sorted(model.inputs - readable):
            raise NexusError(
                f"reads a table that is neither a model nor a result table, {table!r}.{suggestion(table, readable)}",
                place=model.file,
            )


def refuse_reading_entities(models: Iterable[Model]) -> None:
    for model in models:
        for name in sorted(model.inputs & {"entities", "nexus_entities"}):
            raise NexusError(
                f"reads {name}, but entities is built from the states and computed traits, which need this model. "
                "Read resolved_entity_traits, resolved_entity_identifiers or entity_states instead.",
                place=model.file,
            )
