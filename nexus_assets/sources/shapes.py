"""The rows that every kind of source hands to the pipeline.

Text is never empty: an absent value is null. Times are UTC. Identifier values are as written, since the
pipeline normalises and blocks them. `input_key` says which file a row came from, and `file_row` which of its rows,
if it has rows. A reader leaves `source` null unless the row names one, and `read_feed` fills it in and gives
trait names their one spelling.

A trait or a relationship end names its entity either by an identifier or by the `edge_id` of a record in
the same input. With an `edge_id` it goes wherever that record's anchor goes. A trait with a null value clears
the values that its source gave before.
"""

from collections.abc import Mapping

_PLACE = {"input_key": "integer", "file_row": "bigint"}
_ORIGIN = {**_PLACE, "source": "varchar", "event_id": "varchar", "occurred_at": "timestamp"}


def _text(*names: str) -> dict[str, str]:
    return dict.fromkeys(names, "varchar")


def _end(end: str) -> dict[str, str]:
    return _text(*(f"entity_{end}_{part}" for part in ("type", "identifier_type", "identifier", "edge_id", "role")))


SHAPES: Mapping[str, Mapping[str, str]] = {
    "events": {
        **_ORIGIN,
        **_text("event_name", "event_type", "event_description", "properties"),
        "value": "double",
    },
    "entity_identifiers": {
        **_ORIGIN,
        **_text("entity_type", "identifier_type", "identifier_value", "edge_id", "role"),
        # True when the table has no edge_id column, so that event and role imply the record.
        "is_implied": "boolean",
        # Set on a record's own id, if its source says whether it is deleted.
        "is_deleted": "boolean",
        # True when the source does not say that the value is of this type, as with the previousId of an alias.
        "is_guess": "boolean",
    },
    "entity_traits": {
        **_ORIGIN,
        **_text("entity_type", "identifier_type", "identifier_value", "edge_id", "trait_name", "trait_value"),
    },
    "relationship_declarations": {
        **_ORIGIN,
        **_end("a"),
        **_end("b"),
        **_text("relationship_type", "relationship_direction"),
        "is_active": "boolean",
        "is_primary": "boolean",
    },
    "touchpoints": {**_ORIGIN, **_text("channel", "utm_source", "utm_medium", "utm_campaign", "click_id")},
    "rejections": {
        **_PLACE,
        **_text("source", "event_id", "reason", "field", "value"),
        # Whose value it is, if that is known, named as a trait names its entity.
        **_text("entity_type", "identifier_type", "identifier_value", "edge_id"),
    },
    "encodings": {"input_key": "integer", **_text("source", "encoding")},
    # How many rows an input has, before any is rejected. It may come in several parts, which add up.
    "row_counts": {"input_key": "integer", "source": "varchar", "row_count": "bigint"},
}

LABELS: Mapping[str, str] = {
    **{name: name for name in ("source", "event_name", "event_type", "trait_name")},
    **{name: name for name in ("relationship_type", "relationship_direction")},
    **{name: name for name in ("entity_type", "identifier_type", "role")},
    **{f"entity_{end}_type": "entity_type" for end in "ab"},
    **{f"entity_{end}_{name}": name for end in "ab" for name in ("identifier_type", "role")},
}
"""The columns that have few distinct values, here and in the models, and the kind of label that each holds."""

TYPE_COLUMNS = ("entity_type", "entity_a_type", "entity_b_type")


def select_shape(shape: str, expressions: Mapping[str, str]) -> str:
    """A select list with every column of a shape, in order and typed. Columns not given are null."""
    return ", ".join(
        f'cast({expressions.get(name, "null")} as {kind}) as "{name}"' for name, kind in SHAPES[shape].items()
    )


def select_row_counts(relation: str, key: str = "input_key") -> str:
    """The `row_counts` of a relation that has one row for each row of its inputs."""
    columns = select_shape("row_counts", {"input_key": key, "row_count": "count(*)"})
    return f"select {columns} from {relation} group by 1"
