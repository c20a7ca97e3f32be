"""Bring one model up to date, with the least work that gives the right rows."""

from dataclasses import dataclass

from nexus_assets.engines.protocol import Engine
from nexus_assets.pipeline.checks import check_model
from nexus_assets.pipeline.graph import inputs, reads
from nexus_assets.pipeline.model import Model
from nexus_assets.pipeline.runs import Run
from nexus_assets.pipeline.templates import render
from nexus_assets.quoting import quote

_ALL_ROWS, _NO_ROWS = "true", "false"


@dataclass(frozen=True)
class Materializer:
    run: Run
    engine: Engine
    watched: frozenset[str]
    """The models whose `changes.` some later model reads."""

    def materialize(self, model: Model, has_new_inputs: bool) -> bool:
        """Build and check a model. Gives whether its rows may have changed."""
        is_redefined = self.run.is_full or model.fingerprint != self.run.last.fingerprints.get(model.name)
        if model.is_stored and model.replaces is None and not (is_redefined or has_new_inputs):
            if model.name in self.watched:
                self.engine.create_table(_changes(model), f"select * from {model.name} where false")
            return False
        if model.is_view and not (is_redefined or self._may_have_new_shape(model)):
            return True
        rewritten = self._write(model)
        if rewritten is not None:
            check_model(self.engine, model, rewritten)
        return rewritten is not None

    def _write(self, model: Model) -> str | None:
        """Gives the condition that the rewritten rows meet, or None if no row differed."""
        engine, unlimited = self.engine, self.run.unlimited_scopes
        variables = {**self.run.variables, **(model.variables(engine, self.run) if model.variables else {})}
        select = render(model.sql, unlimited, variables) if model.is_template else model.sql
        if model.create:
            model.create(engine, self.run)
        elif model.is_view:
            engine.create_view(model.name, select)
        elif model.then == "repeats":
            engine.create_repeats(model.name, select)
        elif model.then == "components":
            engine.create_components(model.name, select)
        elif model.then == "apply_guards":
            from nexus_assets.identity.guards import DECISIONS, apply_guards

            engine.create_by_component(model.name, select, apply_guards, DECISIONS)
        elif not model.is_stored or self.run.last.run_id == 0 or engine.columns(model.name) is None:
            engine.create_table(model.name, select)
        elif model.has_more_columns and self._columns_of(select) != engine.columns(model.name):
            scopes = {name for name in reads(model) if name.startswith("scope.")}
            engine.create_table(model.name, render(model.sql, scopes, variables))
        else:
            return self._rewrite(model, select, render(model.replaces or _ALL_ROWS, unlimited, variables))
        return _ALL_ROWS

    def _rewrite(self, model: Model, select: str, condition: str) -> str | None:
        is_partial = condition not in (_ALL_ROWS, _NO_ROWS)
        if model.name in self.watched or (is_partial and model.key and not self.run.is_full):
            return condition if self._write_differences(model, select, condition) else None
        if condition == _ALL_ROWS:
            self.engine.create_table(model.name, select)
        else:
            self.engine.replace_rows(model.name, condition, select)
        return condition if is_partial else _ALL_ROWS

    def _write_differences(self, model: Model, select: str, condition: str) -> bool:
        """Write only what differs, and keep both the old and the new version of it in `changes.`."""
        engine, changes = self.engine, _changes(model) if model.name in self.watched else "scratch.differences"
        engine.create_table("scratch.new_rows", select)
        columns = ", ".join(map(quote, engine.columns(model.name) or ()))
        # No trait's name has a space, so this column cannot clash with one.
        engine.create_table(
            changes,
            f"""select {columns} from (
                select {columns}, 1 as "row sign" from scratch.new_rows
                union all select {columns}, -1 as "row sign" from {model.name} where {condition}
            ) as versions group by {columns} having sum("row sign") != 0""",
        )
        [(count,)] = engine.rows(f"select count(*) from {changes}")
        if count and model.key:
            key = ", ".join(model.key)
            differs = f"({key}) in (select {key} from {changes})"
            engine.replace_rows(model.name, differs, f"select * from scratch.new_rows where {differs}")
        elif count:
            engine.replace_rows(model.name, condition, "select * from scratch.new_rows")
        return bool(count)

    def _may_have_new_shape(self, view: Model) -> bool:
        # A working view shows how the engine holds labels, which a new label changes.
        if view.schema == "work":
            return True
        beneath = [self.run.graph[name] for name in inputs(view, self.run.graph)]
        return bool(view.variables or view.create) or any(
            each.has_more_columns or (each.is_public and not each.is_template) for each in beneath
        )

    def _columns_of(self, select: str) -> dict[str, str] | None:
        self.engine.create_table("scratch.new_rows", f"select * from ({select}) as shape where false")
        return self.engine.columns("scratch.new_rows")


def _changes(model: Model) -> str:
    return f"changes.{model.name.rpartition('.')[2]}"
