"""The checks that follow from a model's declaration. A failed one stops the run before anything is published."""

from collections.abc import Iterator
from typing import Literal

from nexus_assets.engines.protocol import Engine
from nexus_assets.errors import NexusError
from nexus_assets.pipeline.model import Model

CheckName = Literal["schema", "unique", "references"]

_TYPE_NAMES = {"numeric": "decimal"}


class CheckError(NexusError):
    """A model broke its own declaration. The message holds counts, never values."""

    def __init__(self, model: Model, check: CheckName, problem: str) -> None:
        super().__init__(f"{model.file}: check {check!r} failed on {model.name}: {problem}")
        self.model = model.name
        self.check = check


def check_model(engine: Engine, model: Model, rewritten: str = "true") -> None:
    """Check a model that was just built, on the rows that meet `rewritten`.

    A view has no rows of its own: its key rests on those of the tables that it reads, which are checked.
    """
    if model.refuses and (found := engine.rows(f"select * from {model.name} order by 1 limit 1")):
        raise NexusError(model.refuses.format(*found[0]))
    if model.columns:
        _check_schema(engine, model)
    for check, count, problem in () if model.is_view else _row_checks(engine, model, rewritten):
        if count:
            raise CheckError(model, check, f"{count:,} {problem}")


def _check_schema(engine: Engine, model: Model) -> None:
    found = {name.lower(): kind for name, kind in (engine.columns(model.name) or {}).items()}
    for column in model.columns:
        if column.name not in found:
            raise CheckError(model, "schema", f"it has no column {column.name}")
        if not found[column.name].lower().startswith(_TYPE_NAMES.get(column.type, column.type)):
            raise CheckError(model, "schema", f"{column.name} is {found[column.name].lower()}, not {column.type}")


def _row_checks(engine: Engine, model: Model, rewritten: str) -> Iterator[tuple[CheckName, int, str]]:
    """Each check's name, how many offenders it found, and what they are."""
    rows = f"select * from {model.name} where {rewritten}"
    if key := ", ".join(model.key):
        yield "unique", engine.count_repeats(rows, key), f"values of ({key}) repeat"
    for column in model.unique:
        near = "true" if rewritten == "true" else f"{column} in (select {column} from ({rows}) as checked)"
        count = engine.count_repeats(f"select * from {model.name} where {near}", column)
        yield "unique", count, f"values of {column} repeat"
    for column, target in model.references.items():
        schema, table, parent = (*target.split("."), column)[:3]
        [(count,)] = engine.rows(f"""
            select count(*) from ({rows}) as checked
            anti join {schema}.{table} as parents on checked.{column} = parents.{parent}
            where checked.{column} is not null""")
        yield "references", count, f"rows have a {column} that points nowhere"
