"""Traits as columns of `entities`."""

from collections.abc import Container, Mapping
from typing import TYPE_CHECKING

from nexus_assets.engines.protocol import Engine
from nexus_assets.errors import NexusError
from nexus_assets.pipeline.model import Model
from nexus_assets.quoting import literal, quote

if TYPE_CHECKING:
    from nexus_assets.pipeline.runs import Run

MAX_TRAITS = 2_000
_NOT_TRAITS = ("entity_id", "entity_type", "first_seen_at", "last_updated_at", "primary_source")
_SQL_TYPES = {"integer": "bigint", "numeric": "decimal(38, 9)"}


def trait_column(name: str, names: frozenset[str]) -> str:
    """The column of `entities` for a trait, given the names of all traits."""
    return free_name(name, "trait_", _NOT_TRAITS, names)


def free_name(name: str, prefix: str, fixed: Container[str], names: Container[str]) -> str:
    """The name, with the prefix in front as often as it takes to clash with no fixed column and no other name."""
    column = name
    while column in fixed or (column != name and column in names):
        column = prefix + column
    return column


def trait_variables(entities: Model, engine: Engine, run: "Run") -> Mapping[str, str]:
    """The variables of `entities.sql`, from the traits that there are now."""
    found = engine.rows(f"""
        select trait_name from work.winning_traits union select trait_name from computed_traits
        order by trait_name limit {MAX_TRAITS + 1}
    """)
    if len(found) > MAX_TRAITS:
        raise NexusError(
            f"There are more than {MAX_TRAITS:,} trait names, and each is a column of entities. "
            f"Is a value or an id being used as a name? They start with {found[0][0]!r} and {found[1][0]!r}."
        )
    types = run.project.settings.trait_types
    aliases = {name: f"trait_{number}" for number, (name,) in enumerate(found)}
    fixed = [column.name for column in entities.columns if column.name not in _NOT_TRAITS]
    names = frozenset([*aliases, *run.project.settings.traits])

    def value(name: str) -> str:
        kind = types.get(name, "varchar")
        cell = f"traits.{aliases[name]}" if name in aliases else "null"
        return f"try_cast({cell} as {_SQL_TYPES.get(kind, kind)})"

    others = sorted(names.difference(fixed))
    return {name: value(name) for name in fixed} | {
        "pivoted_traits": ", ".join(f"{literal(name)} as {alias}" for name, alias in aliases.items())
        or "'' as no_trait",
        "other_traits": "".join(f", {value(name)} as {quote(trait_column(name, names))}" for name in others),
    }
