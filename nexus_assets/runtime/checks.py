"""The checks that follow from a model's declaration. A failed one stops the run before anything is published."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from nexus_assets.compiler.model import Model
from nexus_assets.compiler.plan import PART_ROWS, Part, Step
from nexus_assets.engines.protocol import Engine, Reader
from nexus_assets.errors import NexusError

# To check a view is to run it, and running them all on every stored row takes several times as long as a build.
MOST_ROWS_UNDER_WHOLE_VIEW = 100_000
MOST_ROWS_UNDER_PART = 10_000

_TYPE_NAMES = {"numeric": "decimal"}


@dataclass(frozen=True)
class CheckResult:
    """It holds counts, never values."""

    name: str
    checked: int
    """How many rows were looked at; for `schema`, how many columns."""
    failures: int
    problem: str = ""
    coverage: str = "all"
    """Which rows those were: `all`, `changed`, or a `sample` of the changed."""
    rows_by_type: Mapping[str, int] | None = None
    """For a view that was checked whole, its rows by entity type, or under `""` if it has none."""


class CheckError(NexusError):
    """A model broke its own declaration."""

    def __init__(self, model: Model, result: CheckResult) -> None:
        super().__init__(f"check {result.name!r} failed on {model.name}: {result.problem}", place=model.file)
        self.model = model
        self.result = result


def passed(model: Model, results: Iterable[CheckResult]) -> tuple[CheckResult, ...]:
    """The results, unless one is a failure. No check after that one is run."""
    found = []
    for result in results:
        if result.failures:
            raise CheckError(model, result)
        found.append(result)
    return tuple(found)


def check_names(model: Model) -> list[str]:
    declared = {"schema": model.columns, "unique": model.key, "references": model.references}
    return [name for name, declaration in declared.items() if declaration]


def check_whole(reader: Reader, model: Model) -> Iterator[CheckResult]:
    """Check every row of a table or a view."""
    return _check(reader, model, f"select * from {model.name}", "all")


class Checker:
    """Checks each step of one run, on the rows that the run could have changed."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._sizes: dict[str, int] = {}
        self._parts: dict[str, tuple[str, int]] = {}

    def check_before_writing(self, step: Step) -> Iterator[CheckResult]:
        """An engine may enforce a table's constraints itself, and would then refuse bad rows without counting them."""
        if step.model.constraints:
            yield _check_keys(self._engine, step.model, step.sql, "changed")

    def check(self, step: Step) -> Iterator[CheckResult]:
        model = step.model
        if step.part and self._size(step.part.table) > MOST_ROWS_UNDER_WHOLE_VIEW:
            return _check(self._engine, model, step.part.select, self._take(step.part))
        if model.is_view or model.kind == "log" or step.condition == "true":
            return check_whole(self._engine, model)
        return _check(self._engine, model, f"select * from {model.name} where {step.condition}", "changed")

    def _size(self, table: str) -> int:
        if table not in self._sizes:
            [(self._sizes[table],)] = self._engine.rows(f"select count(*) from {table}")
        return self._sizes[table]

    def _take(self, part: Part) -> str:
        """Put the part's rows where its SELECT reads them. Views with the same rows share one search for them."""
        if part.rows not in self._parts:
            kept = f"{PART_ROWS}_{len(self._parts)}"
            self._engine.create_table(kept, f"{part.rows} limit {MOST_ROWS_UNDER_PART + 1}")
            self._parts[part.rows] = kept, self._size(kept)
        kept, count = self._parts[part.rows]
        self._engine.create_table(PART_ROWS, f"select * from {kept}")
        return "sample" if count > MOST_ROWS_UNDER_PART else "changed"


def _check(reader: Reader, model: Model, rows: str, coverage: str) -> Iterator[CheckResult]:
    """One at a time, so that a caller can stop before rows with the wrong columns are read."""
    if model.columns:
        yield _check_schema(reader, model)
    if model.key:
        unique = _check_view_key(reader, model, rows) if model.is_view else _check_keys(reader, model, rows, coverage)
        yield replace(unique, coverage=coverage, rows_by_type=unique.rows_by_type if coverage == "all" else None)
        if model.references:
            yield replace(_result("references", unique.checked, _dangling(reader, model, rows)), coverage=coverage)


def _check_schema(reader: Reader, model: Model) -> CheckResult:
    found = {name.lower(): kind.lower() for name, kind in (reader.columns(model.name) or {}).items()}
    problems = [
        f"{name} is {found[name]}, not {kind}" if name in found else f"it has no column {name}"
        for name, kind in ((column.name, column.sql_type) for column in model.columns)
        if name not in found or not found[name].startswith(_TYPE_NAMES.get(kind, kind))
    ]
    return CheckResult("schema", len(model.columns), len(problems), "; ".join(problems))


def _check_keys(reader: Reader, table: Model, rows: str, coverage: str) -> CheckResult:
    key = ", ".join(table.key)
    checked, repeats = reader.count_repeats(rows, key)
    counts = {f"values of ({key}) repeat": repeats}
    for column in table.unique:
        near = "true" if coverage == "all" else f"{column} in (select {column} from ({rows}) as checked)"
        _, counts[f"values of {column} repeat"] = reader.count_repeats(
            f"select * from {table.name} where {near}", column
        )
    return _result("unique", checked, counts)


def _check_view_key(reader: Reader, view: Model, rows: str) -> CheckResult:
    """The same pass counts the view's rows, which nothing else tells without running it again."""
    key = ", ".join(view.key)
    found = reader.rows(f"""
        select kind, cast(sum(copies) as bigint), count(*) filter (where copies > 1)
        from (
            select min({view.type_column}) as kind, count(*) as copies from (\n{rows}\n) as checked group by {key}
        ) as keys
        group by kind""")
    by_type, repeats = {kind: count for kind, count, _ in found}, sum(repeats for *_, repeats in found)
    return replace(
        _result("unique", sum(by_type.values()), {f"values of ({key}) repeat": repeats}), rows_by_type=by_type
    )


def _dangling(reader: Reader, model: Model, rows: str) -> dict[str, int]:
    counts = {}
    for column in model.references:
        table, target = model.target_of(column)
        [(counts[f"rows have a {column} that points nowhere"],)] = reader.rows(f"""
            select count(*) from (\n{rows}\n) as checked
            anti join {table} as parents on checked.{column} = parents.{target}
            where checked.{column} is not null""")
    return counts


def _result(name: str, checked: int, counts: Mapping[str, int]) -> CheckResult:
    problem = "; ".join(f"{count:,} {what}" for what, count in counts.items() if count)
    return CheckResult(name, checked, sum(counts.values()), problem)
