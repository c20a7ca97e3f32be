"""Write a step's rows in the way that the plan says."""

from nexus_assets.compiler.plan import Step
from nexus_assets.engines.protocol import Engine
from nexus_assets.quoting import quote


def write(engine: Engine, step: Step, select: str) -> bool:
    """Gives whether the model's rows may have changed."""
    model = step.model
    if model.constraints:
        nulls = {column.name: "" if column.name in model.nullable else " not null" for column in model.columns}
        columns = [f"{column.name} {column.sql_type}{nulls[column.name]}" for column in model.columns]
        engine.constrain(model.name, [*columns, *model.constraints])
    if step.write == "keep":
        return True
    if model.is_view:
        engine.create_view(model.name, select)
    elif step.write == "create" or _has_other_columns(engine, step, select):
        engine.create_table(model.name, select, {column.name: column.type for column in model.columns})
        if step.keeps_changes:
            engine.create_table(f"changes.{model.table}", f"select * from {model.name}")
    elif step.write == "replace":
        engine.replace_rows(model.name, step.condition, select)
    else:
        return _merge(engine, step, select)
    return True


def purge(engine: Engine, step: Step, target: str) -> bool:
    """Gives whether there was anything to take out."""
    if not engine.rows(f"select 1 as found from {target} where {step.condition} limit 1"):
        return False
    engine.forget()
    engine.create_table("scratch.new_rows", step.sql)
    engine.replace_rows(target, step.condition, "select * from scratch.new_rows")
    return True


def _has_other_columns(engine: Engine, step: Step, select: str) -> bool:
    """Whether the table is missing, or the data has changed its columns. Its scope then holds every row."""
    stored = engine.columns(step.model.name)
    if stored is None or not step.model.has_more_columns:
        return stored is None
    engine.create_table("scratch.new_rows", f"select * from ({select}) as shape where false")
    return engine.columns("scratch.new_rows") != stored


def _merge(engine: Engine, step: Step, select: str) -> bool:
    """Write only what differs, and keep both the old and the new version of it in `changes.`."""
    model = step.model
    changes = f"changes.{model.table}" if step.keeps_changes else "scratch.differences"
    engine.create_table("scratch.new_rows", select)
    names = list(engine.columns(model.name) or ())
    engine.create_table(changes, _differences(step, names))
    is_keyed = " and ".join(f"{column} is not null" for column in model.key) or "false"
    [(count, keyed)] = engine.rows(f"select count(*), count(case when {is_keyed} then 1 end) from {changes}")
    if count and model.untracked:
        engine.create_table(changes, _differences(step, [name for name in names if name not in model.untracked]))
    # `in` finds no row with a null in its key, so then all the rows of the scope are written.
    if count and keyed == count:
        key = ", ".join(model.key)
        differs = f"({key}) in (select {key} from {changes})"
        engine.replace_rows(model.name, differs, f"select * from scratch.new_rows where {differs}")
    elif count:
        engine.replace_rows(model.name, step.condition, "select * from scratch.new_rows")
    return bool(count)


def _differences(step: Step, names: list[str]) -> str:
    columns = ", ".join(map(quote, names))
    # No trait's name has a space, so this column cannot clash with one.
    return f"""select {columns} from (
        select {columns}, 1 as "row sign" from scratch.new_rows
        union all select {columns}, -1 as "row sign" from {step.model.name} where {step.condition}
    ) as versions group by {columns} having sum("row sign") != 0"""
