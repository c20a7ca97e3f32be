"""Read source tables, which already have the columns that Nexus takes in."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from nexus_assets.config.section import identifier_type
from nexus_assets.config.sources import SourceTable
from nexus_assets.quoting import literal, quote
from nexus_assets.sources.formats.batches import Batch, Column
from nexus_assets.sources.formats.files import stage
from nexus_assets.sources.formats.parquet import Range, column_ranges
from nexus_assets.sources.mapping.conversion import Converter, Texts
from nexus_assets.sources.mapping.rows import Origin, Rows
from nexus_assets.sources.mapping.values import SPACES, text_sql, utc_sql
from nexus_assets.sources.shapes import LABELS, SHAPES

_IDENTIFIER = ("entity_type", "identifier_type", "identifier_value")
_ENDS = tuple(f"entity_{end}_{part}" for end in "ab" for part in ("type", "identifier_type", "identifier"))
REQUIRED: dict[SourceTable, tuple[str, ...]] = {
    "events": ("event_id", "occurred_at", "event_name"),
    "entity_identifiers": _IDENTIFIER,
    "entity_traits": (*_IDENTIFIER, "trait_name", "trait_value"),
    "relationship_declarations": (*_ENDS, "relationship_type"),
    "touchpoints": ("event_id", "occurred_at"),
}
# A row without this value says nothing, so it is absent rather than rejected.
_PAYLOAD = {"entity_identifiers": "identifier_value", "entity_traits": "trait_value"}
_IDENTIFIER_COLUMNS = ("identifier_value", "entity_a_identifier", "entity_b_identifier")
_NATIVE_TYPES = {
    "timestamp": ("TIMESTAMP", "DATE"),
    "boolean": ("BOOLEAN",),
    "double": ("DOUBLE", "FLOAT", "DECIMAL", "BIGINT", "INTEGER", "SMALLINT", "HUGEINT"),
}


@dataclass(frozen=True)
class _Table:
    """A source table's columns as expressions."""

    relation: str
    columns: dict[str, str]
    never_null: set[str] = field(default_factory=set)
    written: dict[str, str] = field(default_factory=dict)
    """The text of the columns that were converted."""
    is_staged: bool = False


def table_columns(table: SourceTable) -> list[str]:
    """The columns that are read from a source table."""
    internal = {"input_key", "file_row", "is_implied", "is_deleted", "is_guess", "entity_a_edge_id", "entity_b_edge_id"}
    internal |= {"edge_id"} if table == "entity_traits" else set()
    return [name for name in SHAPES[table] if name not in internal]


def read_table(converter: Converter, table: SourceTable, batches: Sequence[Batch]) -> dict[str, str]:
    """Typed tables are read where they lie; text is parsed once into a scratch table."""
    rows, textual = Rows(), []
    for batch in batches:
        if _is_typed(table, batch):
            _add(rows, table, _with_plain_types(converter, _in_place(converter, table, batch)))
        else:
            textual.append(batch)
    if textual:
        staged = stage(converter.db, textual, lambda batch: _as_text(table, batch))
        rows.reject_skipped(staged.skipped)
        _add(rows, table, _with_plain_types(converter, _converted(converter, table, staged.table)))
    return rows.by_shape()


def _columns(table: SourceTable, batch: Batch) -> dict[str, Column]:
    found = {name: column for name in table_columns(table) if (column := batch.find_one(name))}
    for name in REQUIRED[table]:
        if name not in found:
            raise batch.lacks(name)
    return found


def _is_typed(table: SourceTable, batch: Batch) -> bool:
    return batch.is_typed and all(
        column.type.startswith(_NATIVE_TYPES.get(SHAPES[table][name], ""))
        for name, column in _columns(table, batch).items()
    )


def _in_place(converter: Converter, table: SourceTable, batch: Batch) -> _Table:
    """Footers' statistics prove most checks needless, so a clean file costs nothing per row."""
    ranges, found = column_ranges(converter.db, batch), _columns(table, batch)
    own = {"input_key": batch.key, "file_row": batch.file_row, "is_implied": literal("edge_id" not in found)}
    result = _Table(batch.relation, own)
    for name, column in found.items():
        known = ranges.get(column.name, Range("", "\x7f", has_nulls=True))
        sql = column.text if SHAPES[table][name] == "varchar" else column.sql
        may_be_blank = column.type in ("VARCHAR", "VARCHAR[]") and known.least < "!"
        if name == "occurred_at":
            is_instant = column.type.endswith("TIME ZONE")
            clock = f"cast({sql} as timestamp)"
            sql = f"make_timestamp(epoch_us({sql}))" if is_instant else utc_sql(clock, converter.source.timezone)
        elif name == "value":
            sql = f"if(isfinite(cast({sql} as double)), {sql}, null)"
        elif may_be_blank:
            sql = f"case when {sql} >= '!' or trim({sql}, {literal(SPACES)}) != '' then {sql} end"
        elif column.type == "VARCHAR" and known.least == known.greatest and not known.has_nulls:
            sql = literal(known.least)
        result.columns[name] = sql
        if not (known.has_nulls or may_be_blank or column.type in ("DOUBLE", "FLOAT")):
            result.never_null.add(name)
    return result


def _as_text(table: SourceTable, batch: Batch) -> str:
    found = _columns(table, batch)
    cells = [
        f"{text_sql(found[name].text) if name in found else 'null::varchar'} as {quote(name)}"
        for name in table_columns(table)
    ]
    is_implied = literal("edge_id" not in found)
    if batch.is_sparse and "edge_id" in found:
        mentions = f"contains(json, {literal(quote(found['edge_id'].name))})"
        is_implied = f"not bool_or({mentions}) over (partition by {batch.key})"
    return f"""
        from (
            select {batch.key} as input_key, {batch.file_row} as file_row, {is_implied} as is_implied,
                {", ".join(cells)}
            from {batch.relation}
        )
        where coalesce({", ".join(map(quote, found))}) is not null"""


def _converted(converter: Converter, table: SourceTable, staged: str) -> _Table:
    names = ("input_key", "file_row", "is_implied", *table_columns(table))
    result = _Table(staged, {name: quote(name) for name in names}, is_staged=True)
    conversions: dict[str, Callable[[Texts], str]] = {
        "timestamp": converter.to_row_time,
        "boolean": converter.to_boolean,
        "double": converter.to_number,
    }
    for name in table_columns(table):
        if convert := conversions.get(SHAPES[table][name]):
            result.written[name] = quote(name)
            result.columns[name] = convert(Texts(staged, quote(name), name))
    return result


def _with_plain_types(converter: Converter, table: _Table) -> _Table:
    """Entity types and built-in identifier types may be in any case. Only a table that has such a one pays per row."""
    typed = {name: sql for name, sql in table.columns.items() if LABELS.get(name) in ("entity_type", "identifier_type")}
    if not typed:
        return table
    lists = ", ".join(f"list(distinct {sql})" for sql in typed.values())
    [found] = converter.db.execute(f"select {lists} from {table.relation}").fetchall()
    columns = dict(table.columns)
    for (name, sql), written in zip(typed.items(), found, strict=True):
        spellings = sorted(filter(None, written or ()))
        if LABELS[name] == "entity_type":
            if any(each != each.lower() for each in spellings):
                columns[name] = f"lower({sql})"
        else:
            odd = (each for each in spellings if each != identifier_type(each))
            if cases := " ".join(f"when {literal(each)} then {literal(identifier_type(each))}" for each in odd):
                columns[name] = f"case {sql} {cases} else {sql} end"
    return replace(table, columns=columns)


def _add(rows: Rows, shape: SourceTable, table: _Table) -> None:
    columns = dict(table.columns)
    shared = ("input_key", "file_row", "source", "event_id")
    origin = Origin(table.relation, {name: columns.get(name, "null") for name in shared})
    rows.count(origin)
    payload = _PAYLOAD.get(shape)
    where = [f"{columns[payload]} is not null"] if payload and payload not in table.never_null else []
    for name, text in table.written.items():
        kind = {"timestamp": "time", "double": "number"}.get(SHAPES[shape][name], "boolean")
        rows.reject_unread(origin, kind, name, text, columns[name])
    for name in REQUIRED[shape]:
        if name != payload and name not in table.never_null:
            is_missing = f"{table.written.get(name, columns[name])} is null"
            rows.reject(origin, [*where, is_missing], "missing value", name)
            where.append(f"{columns[name]} is not null")
    if table.is_staged:
        where += [rows.short_enough(origin, name, columns[name]) for name in _IDENTIFIER_COLUMNS if name in columns]
    if properties := columns.get("properties"):
        columns["properties"] = f"if(json_valid({properties}), {properties}, null)"
        rows.reject_unread(origin, "JSON", "properties", properties, columns["properties"])
    if shape == "relationship_declarations":
        written = columns.get("relationship_direction", "null")
        columns["relationship_direction"], is_known = rows.direction(origin, where, written)
        # A state that cannot be read must not count as active.
        is_read = f"{columns['is_active']} is not null or is_active is null" if table.is_staged else "true"
        where += [is_known, is_read]
        columns["is_active"] = f"coalesce({columns.get('is_active', 'null')}, true)"
    rows.add(shape, origin, columns, where)
