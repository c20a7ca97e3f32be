"""Give each trait, or each state, a column of its own. The names come from the data, so a plan cannot list them."""

from collections.abc import Container

from nexus_assets.compiler.model import Pivot
from nexus_assets.engines.protocol import Engine
from nexus_assets.errors import NexusError
from nexus_assets.quoting import literal, quote


def select_pivoted(engine: Engine, pivot: Pivot, select: str) -> str:
    listing = f"select name, type from {pivot.names} order by name limit {pivot.limit + 1}"
    types: dict[str, str] = dict(engine.rows(listing))
    if len(types) > pivot.limit:
        raise NexusError(
            f"There are more than {pivot.limit:,} {pivot.of} names, and each needs a column. "
            "Is a value or an id being used as a name? Among them are {} and {}.",
            values=map(repr, sorted(types)[len(types) // 2 :][:2]),
        )
    engine.create_table("scratch.new_rows", f"select * from ({select}) as shape where false")
    columns = [quote(column) for column in engine.columns("scratch.new_rows") or ()][:-2]
    # Each pivoted name costs a pass over the rows, and most standard traits have no value in a given project.
    used = {name for (name,) in engine.rows(f"select distinct name from ({select}) as long_form")}
    aliases = {name: f"value_{number}" for number, name in enumerate(types) if name in used}
    columns += [
        f"try_cast({aliases.get(name, 'null')} as {kind}) as {quote(_column_name(name, pivot, types))}"
        for name, kind in types.items()
    ]
    listed = ", ".join(f"{literal(name)} as {alias}" for name, alias in aliases.items()) or "'' as no_value"
    return f"""with long_form as (\n{select}\n),
        wide_form as (select * from long_form pivot (max(value) for name in ({listed})))
        select {", ".join(columns)} from wide_form"""


def _column_name(name: str, pivot: Pivot, names: Container[str]) -> str:
    """The name, with a prefix as often as it takes to clash with no reserved column and no other name."""
    column = name
    while column in pivot.reserved or (column != name and column in names):
        column = f"{pivot.of}_{column}"
    return column
