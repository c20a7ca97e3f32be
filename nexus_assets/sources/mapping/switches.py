"""Apply a source's switches, filters and renames to the rows of any of its feeds."""

from nexus_assets.config.sources import Source
from nexus_assets.quoting import literal, literals
from nexus_assets.sources.shapes import SHAPES, TYPE_COLUMNS

_RELATIONSHIPS = "relationship_declarations"


def is_wanted(source: Source, shape: str) -> bool:
    """Whether the source's switches let rows of a shape through."""
    return {
        "events": source.events,
        "touchpoints": source.events,
        "entity_identifiers": source.entities,
        "entity_traits": source.entities,
        _RELATIONSHIPS: source.relationships,
    }.get(shape, True)


def apply_switches(source: Source, selects: dict[str, str]) -> dict[str, str]:
    narrowed = {shape: _narrowed(source, shape, select) for shape, select in selects.items()}
    wanted = {shape: select for shape, select in narrowed.items() if is_wanted(source, shape)}
    if not source.entities and _RELATIONSHIPS in wanted and "entity_identifiers" in narrowed:
        # An end that is named by its record cannot be found without that record's identifiers.
        ends = f"select unnest([entity_a_edge_id, entity_b_edge_id]) from ({wanted[_RELATIONSHIPS]})"
        wanted["entity_identifiers"] = f"select * from ({narrowed['entity_identifiers']}) where edge_id in ({ends})"
    return wanted


def _narrowed(source: Source, shape: str, select: str) -> str:
    conditions, renames = [], []
    for column in SHAPES[shape]:
        if column in TYPE_COLUMNS and source.entity_types is not None:
            conditions.append(f"{column} in ({literals(source.entity_types or [None])})")
        elif column == "relationship_type" and source.relationship_types is not None:
            conditions.append(f"{column} in ({literals(source.relationship_types or [None])})")
        elif column.endswith("identifier_type") and source.identifier_types:
            cases = (f"when {literal(old)} then {literal(new)}" for old, new in source.identifier_types.items())
            renames.append(f"case {column} {' '.join(cases)} else {column} end as {column}")
    if not (conditions or renames):
        return select
    replaced = f"replace ({', '.join(renames)})" if renames else ""
    return f"select * {replaced} from ({select}) where {' and '.join(conditions) or 'true'}"
