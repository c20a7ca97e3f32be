"""Give the stored identifiers of a renamed type its new name. They keep their keys, and so their entities' ids."""

from nexus_assets.compiler.plan import Plan
from nexus_assets.engines.protocol import Engine
from nexus_assets.identity.rules import renamed_types
from nexus_assets.quoting import literal, quote

_TABLE = "work.identifiers"


def rename_stored_types(engine: Engine, plan: Plan) -> None:
    """A value that is already stored under the new name is left, for `previous_members.sql` to follow."""
    columns = plan.graph[_TABLE].columns
    renames = renamed_types(plan.project.settings) if plan.is_full and plan.last.run_id else {}
    for (entity_type, former), name in renames.items():
        of_type = f"from {_TABLE} where entity_type = {literal(entity_type)} and identifier_type ="
        renamed = f"""
            select identifier_key as renamed_key from (select * {of_type} {literal(former)}) as former
            anti join (select identifier_value {of_type} {literal(name)}) as taken using (identifier_value)"""
        if not engine.rows(f"{renamed} limit 1"):
            continue
        # A rank ends in the name of its type.
        rank = f"left(cast(rank as varchar), length(cast(rank as varchar)) - {len(former)}) || {literal(name)}"
        cells = {column: quote(column) for column in engine.columns(_TABLE) or ()}
        for column, value in (("identifier_type", literal(name)), ("rank", rank)):
            cells[column] = f"case when renamed_key is null then cast({column} as varchar) else {value} end as {column}"
        select = f"select {', '.join(cells.values())} from {_TABLE} left join ({renamed}) as renamed"
        engine.create_table("scratch.renamed", f"{select} on identifier_key = renamed_key")
        engine.create_table(_TABLE, "select * from scratch.renamed", {column.name: column.type for column in columns})
        engine.drop("scratch.renamed")
