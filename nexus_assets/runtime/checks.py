"""The checks that follow from a model's declaration. A failed one stops the run before anything is published."""

from collections.abc import Iterator
from dataclasses import dataclass

from nexus_assets.compiler.model import Model
from nexus_assets.engines.protocol import Engine
from nexus_assets.errors import NexusError

_TYPE_NAMES = {"numeric": "decimal"}


@dataclass(frozen=True)
class CheckResult:
    """It holds counts, never values."""

    name: str
    checked: int
    """How many rows were looked at; for `schema`, how many columns."""
    failures: int
    problem: str = ""


class CheckError(NexusError):
    """A model broke its own declaration."""

    def __init__(self, model: Model, result: CheckResult) -> None:
        super().__init__(f"check {result.name!r} failed on {model.name}: {result.problem}", place=model.file)
        self.model = model.name
        self.result = result


def check_model(engine: Engine, model: Model, condition: str) -> Iterator[CheckResult]:
    """Check a model that was just built, on the rows that meet a condition."""
    if model.columns:
        yield _check_schema(engine, model)
    rows = f"select * from {model.name} where {condition}"
    if model.key and not model.is_view:
        yield _check_unique(engine, model, rows)
    if model.references:
        yield _check_references(engine, model, rows)


def _check_schema(engine: Engine, model: Model) -> CheckResult:
    found = {name.lower(): kind.lower() for name, kind in (engine.columns(model.name) or {}).items()}
    problems = [
        f"{name} is {found[name]}, not {kind}" if name in found else f"it has no column {name}"
        for name, kind in ((column.name, column.sql_type) for column in model.columns)
        if name not in found or not found[name].startswith(_TYPE_NAMES.get(kind, kind))
    ]
    return CheckResult("schema", len(model.columns), len(problems), "; ".join(problems))


def _check_unique(engine: Engine, model: Model, rows: str) -> CheckResult:
    key = ", ".join(model.key)
    checked, repeats = engine.count_repeats(rows, key)
    counts = {f"values of ({key}) repeat": repeats}
    for column in model.unique:
        near = "true" if rows.endswith("where true") else f"{column} in (select {column} from ({rows}) as checked)"
        counts[f"values of {column} repeat"] = engine.count_repeats(f"select * from {model.name} where {near}", column)[
            1
        ]
    return _result("unique", checked, counts)


def _check_references(engine: Engine, model: Model, rows: str) -> CheckResult:
    counts = {}
    for column in model.references:
        table, target = model.target_of(column)
        [(counts[f"rows have a {column} that points nowhere"],)] = engine.rows(f"""
            select count(*) from ({rows}) as checked
            anti join {table} as parents on checked.{column} = parents.{target}
            where checked.{column} is not null""")
    return _result("references", engine.rows(f"select count(*) from ({rows}) as checked")[0][0], counts)


def _result(name: str, checked: int, counts: dict[str, int]) -> CheckResult:
    problem = "; ".join(f"{count:,} {what}" for what, count in counts.items() if count)
    return CheckResult(name, checked, sum(counts.values()), problem)
