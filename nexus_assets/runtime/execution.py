"""Run a plan's steps in order, on an engine."""

import time
from collections.abc import Iterator
from dataclasses import dataclass

import duckdb

from nexus_assets.compiler.config_tables import select_rows
from nexus_assets.compiler.dbt.stages import DbtCall, DbtCleanup
from nexus_assets.compiler.model import READ_STEP, Model, Purge
from nexus_assets.compiler.plan import Plan, Step
from nexus_assets.engines.protocol import Engine, EngineError, statement_error
from nexus_assets.errors import NexusError
from nexus_assets.runtime.catalog import select_artifacts
from nexus_assets.runtime.checks import Checker, CheckResult, passed
from nexus_assets.runtime.dbt.calls import call_dbt, empty_copies
from nexus_assets.runtime.listed_rows import select_computed_rows, select_state_rows
from nexus_assets.runtime.pivots import select_pivoted
from nexus_assets.runtime.user_models import run_python, run_sql
from nexus_assets.runtime.writing import purge, write


@dataclass(frozen=True)
class StepResult:
    model: Model
    number: int
    total: int
    has_changed: bool
    checks: tuple[CheckResult, ...]
    seconds: float


class Execution:
    """One plan, on one draft."""

    def __init__(self, plan: Plan, engine: Engine) -> None:
        self._plan, self._engine, self._checker = plan, engine, Checker(engine)
        self.inputs_read = dict(plan.stale_inputs)
        """The plan's stale inputs, and any that a `reread` step has added."""

    def run(self) -> Iterator[StepResult]:
        """Each step's result as it ends. Temporary tables are dropped as soon as nothing needs them."""
        self._prepare()
        changed: set[str] = set()
        for number, step in enumerate(self._plan.steps, 1):
            started, model = time.perf_counter(), step.model
            has_changed, checks = self._take(step, bool(step.reason or step.inputs & changed))
            if has_changed:
                changed.add(model.target if isinstance(model, Purge) else model.name)
            yield StepResult(model, number, len(self._plan.steps), has_changed, checks, time.perf_counter() - started)
            for name in step.frees:
                self._engine.drop(name)
            if READ_STEP in step.frees:
                self._engine.release_inputs()

    def _prepare(self) -> None:
        """Drop the models that are no more, and give the first run an empty past."""
        if self._plan.is_erasing and self._plan.last.run_id:
            self._engine.forget()
        for name in self._plan.last.fingerprints.keys() - self._plan.fingerprints.keys():
            self._engine.drop(name)
        for model in self._plan.previous:
            if self._engine.columns(model.name) is None:
                columns = {column.name: column.sql_type for column in model.columns}
                self._engine.create_table(model.name, select_rows(columns, []))

    def _take(self, step: Step, is_due: bool) -> tuple[bool, tuple[CheckResult, ...]]:
        """Whether the step may have changed its model's rows, and the results of its checks."""
        model = step.model
        if not is_due:
            if step.keeps_changes:
                self._engine.create_table(f"changes.{model.table}", f"select * from {model.name} where false")
            return False, ()
        try:
            passed(model, self._checker.check_before_writing(step))
            return (True, passed(model, self._checker.check(step))) if self._build(step) else (False, ())
        except (duckdb.Error, EngineError) as error:
            raise statement_error(error, model.file or model.name) from error

    def _build(self, step: Step) -> bool:
        """Do what the model's kind asks for. Gives whether its rows may have changed."""
        engine, plan, model = self._engine, self._plan, step.model
        listed = [plan.graph[name] for name in sorted(model.inputs) if plan.graph[name].is_public]
        match model.kind:
            case "select" | "log" | "report":
                return write(engine, step, step.sql)
            case "pivot" if model.pivot:
                return write(engine, step, select_pivoted(engine, model.pivot, step.sql))
            case "state_rows":
                return write(engine, step, select_state_rows(engine, listed))
            case "computed_rows":
                return write(engine, step, select_computed_rows(engine, listed, plan.project.settings.trait_types))
            case "artifacts":
                return write(engine, step, select_artifacts(plan))
            case "assertion":
                for row in engine.rows(f"select * from ({step.sql}) as offenders order by 1 limit 1"):
                    raise NexusError(model.message, place=row[0])
            case "repeats":
                engine.create_repeats(model.name, step.sql)
            case "components":
                engine.create_components(model.name, step.sql)
            case "guards":
                from nexus_assets.identity.guards import DECISIONS, apply_guards

                engine.create_by_component(model.name, step.sql, apply_guards, DECISIONS)
            case "matching":
                from nexus_assets.runtime.matching import create_rematches

                create_rematches(engine, plan.project.settings, step)
            case "read":
                engine.read_inputs(self.inputs_read)
                keys = [(key,) for key in (*self.inputs_read, *plan.removed_inputs)]
                engine.create_table(model.name, select_rows({"input_key": "integer"}, keys))
            case "reread":
                self._read_more(step)
            case "purge" if isinstance(model, Purge):
                return purge(engine, step, model.target)
            case "user_sql":
                run_sql(engine, plan.project.root, model)
            case "python":
                run_python(engine, plan.project.root, model)
            case "dbt_call" if isinstance(model, DbtCall):
                call_dbt(engine, plan, model)
            case "dbt_cleanup" if isinstance(model, DbtCleanup):
                empty_copies(engine, model)
            case kind if kind != "dbt":
                raise NexusError(f"{kind!r} is not a kind of model, or lacks what that kind needs", place=model.file)
        return True

    def _read_more(self, step: Step) -> None:
        """Add the inputs that the step lists, and repeat what has been done with the others, until it lists none."""
        while keys := self._engine.rows(step.sql):
            self.inputs_read |= {key: self._plan.inputs[key] for (key,) in keys}
            self._engine.release_inputs()
            for earlier in step.repeats:
                self._build(earlier)
