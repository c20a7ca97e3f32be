"""The identifiers and traits of one entity of a mapping."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from nexus_assets.config.cells import Cell
from nexus_assets.config.sources import EntityMapping
from nexus_assets.errors import NexusError
from nexus_assets.quoting import literal, literals
from nexus_assets.sources.mapping.cells import Cells, label
from nexus_assets.sources.mapping.conversion import Converter, Texts
from nexus_assets.sources.mapping.rows import MAX_IDENTIFIER_BYTES, Origin, Rows
from nexus_assets.sources.mapping.values import id_part_sql
from nexus_assets.sources.scratch import add_column
from nexus_assets.vocabulary import PLACEHOLDERS

MAX_VALUES = 10_000
"""The most identifiers that one cell of one row may give."""

_LOOKS_LIKE_DATE = (
    r"^(\d\d?[-/. ]+(\d\d?|[A-Za-z]{3,9})[-/. ]+\d{4}|\d{4}[/.]\d\d?[/.]\d\d?|\d\d?/\d\d?/\d\d|"
    r"[A-Za-z]{3,9} \d\d?, \d{4}|\d{4}-\d\d-\d\d[T ]00:00:00(\.0+)?Z?)$"
)


@dataclass(frozen=True)
class Workings:
    """What reading a mapping's staged cells needs."""

    converter: Converter
    cells: Cells
    rows: Rows
    origin: Origin
    allowed_parts: Callable[[str], list[str]]
    matched_traits: Callable[[EntityMapping], list[str]]

    def derive(self, kind: str, expression: str) -> str:
        return add_column(self.converter.db, self.cells.staged.table, kind, expression)


@dataclass(frozen=True)
class Record:
    """How other rows refer to an entity of the row."""

    reference: dict[str, str]
    """Expressions for `type`, and for either `edge_id` or `identifier_type` and `identifier`."""
    is_present: str
    unnests: tuple[str, ...]
    """For `each`: the select items that turn a row into one per entity."""

    def spread(self, origin: Origin) -> Origin:
        if not self.unnests:
            return origin
        return replace(origin, relation=f"(select *, {', '.join(self.unnests)} from {origin.relation})")


@dataclass(frozen=True)
class _Value:
    type: str
    sql: str
    is_list: bool = False


def add_entity(
    work: Workings, role: str, entity: EntityMapping, *, is_deleted: str | None = None, has_traits: str = "true"
) -> Record:
    """Adds the entity's identifier and trait rows. The last two arguments are conditions on a row."""
    items = _items(work, role, entity)
    values = [
        _Value(name, items[cell][0]) if cell.each else _value(work, name, cell)
        for name, cells in entity.identifiers.items()
        for cell in cells
    ]
    if (matched := work.matched_traits(entity)) and not entity.is_many:
        values.append(_Value("row_id", _row_id(work, role, values, [entity.traits[name] for name in matched])))
    record = _record(work, entity, values, tuple(unnest for _, unnest in items.values()))
    origin, reference = record.spread(work.origin), record.reference
    shared = {"entity_type": reference["type"], "edge_id": reference.get("edge_id", "null")}
    own_id = _own_id(values)
    for value in values:
        source, sql = origin, value.sql
        if value.is_list:
            source = replace(origin, relation=f"(select *, unnest({sql}) as one from {origin.relation})")
            sql = "one"
        columns = {"identifier_type": literal(value.type), "identifier_value": sql, "role": literal(role)}
        if is_deleted:
            columns["is_deleted"] = f"if({literal(value.type + ':')} || {sql} = {own_id}, {is_deleted}, null)"
        fits = work.rows.short_enough(source, value.type, sql)
        work.rows.add("entity_identifiers", source, {**shared, **columns, "is_implied": "false"}, [fits])

    shared |= {"identifier_type": reference.get("identifier_type", "null")}
    shared |= {"identifier_value": reference.get("identifier", "null")}
    traits = {name: items[cell][0] if cell.each else work.cells.text(cell) for name, cell in entity.traits.items()}
    for name, sql in traits.items():
        columns = {**shared, "trait_name": literal(name), "trait_value": sql}
        work.rows.add("entity_traits", origin, columns, [f"{sql} is not null", record.is_present, has_traits])
    own = (name for name, cell in entity.traits.items() if cell.value is None and bool(cell.each) == entity.is_many)
    if described := ", ".join(traits[name] for name in own):
        first = f"coalesce({described})"
        is_unidentified = [f"({record.is_present}) is not true", f"{first} is not null"]
        work.rows.reject(origin, is_unidentified, "no identifier", role, first)
    # The first entity also takes what was rejected from the row as a whole, such as its time.
    work.rows.own_rejections(origin.relation, shared)
    return record


def _own_id(values: list[_Value]) -> str:
    """As `type:value`, the first identifier that a row has. Emails, phones and domains come last."""
    ordered = sorted(values, key=lambda value: value.type.endswith(("email", "phone", "domain")))
    spelled = (f"{literal(value.type + ':')} || {value.sql}{'[1]' * value.is_list}" for value in ordered)
    return f"coalesce({', '.join(spelled)})"


def _row_id(work: Workings, role: str, values: list[_Value], matched: list[Cell]) -> str:
    """An identifier for a row that has none but has something to match on: a hash of its cells. Null for other rows.

    Copies of a row in one file are numbered, so that it is for matching to say whether they are one entity.
    """
    db, table, blank = work.converter.db, work.cells.staged.table, literals(["", *sorted(PLACEHOLDERS)])
    firsts = [f"list_aggregate({value.sql}, 'max')" if value.is_list else value.sql for value in values]
    has_something = f"coalesce({', '.join(map(work.cells.text, matched))}) is not null"
    needs_id = " and ".join(
        [has_something, *(f"coalesce(lower(ltrim({first}, '0')), '') in ({blank})" for first in firsts)]
    )
    if not db.execute(f"select 1 from {table} where {needs_id} limit 1").fetchone():
        return "null::varchar"
    # In an order that rearranging the config does not change.
    cells = [work.cells.texts[cell] for cell in sorted(work.cells.texts, key=label)]
    content = f"to_json([{literals([work.converter.source.name, role])}, {', '.join(cells)}])"
    column = work.derive("varchar", f"if({needs_id}, md5({content}), null)")
    db.execute(f"""
        update {table} set {column} = concat({column}, '-', copies.copy)
        from (
            select rowid as id, row_number() over (partition by input_key, {column}) as copy
            from {table} where {column} is not null
        ) as copies
        where {table}.rowid = copies.id and copies.copy > 1""")
    return column


def _record(work: Workings, entity: EntityMapping, values: list[_Value], unnests: tuple[str, ...]) -> Record:
    reference = {"type": literal(entity.type)}
    if len(values) == 1 and not values[0].is_list:
        reference |= {"identifier_type": literal(values[0].type), "identifier": values[0].sql}
        return Record(reference, f"strlen({values[0].sql}) <= {MAX_IDENTIFIER_BYTES}", unnests)
    edge_id = _edge_id(values) if unnests else work.derive("varchar", _edge_id(values))
    return Record({**reference, "edge_id": edge_id}, f"{edge_id} is not null", unnests)


def _edge_id(values: list[_Value]) -> str:
    """The record's types and values in order, each after its length so that no two sets are spelled alike."""

    def spelled(name: str, sql: str) -> str:
        return f"strlen({sql}) || {literal(f':{len(name)}:{name}')}, {sql}"

    parts = []
    for name in sorted({value.type for value in values}):
        first, *others = alike = [value for value in values if value.type == name]
        if not others and not first.is_list:
            parts.append(spelled(name, first.sql))
            continue
        lists = ", ".join(value.sql if value.is_list else f"[{value.sql}]" for value in alike)
        ordered = f"list_sort(list_distinct(flatten([{lists}])))"
        pieces = f"list_transform({ordered}, lambda one: concat({spelled(name, 'one')}))"
        parts.append(f"array_to_string({pieces}, '')")
    joined = f"concat({', '.join(parts)})"
    if any(value.is_list for value in values):
        # Every row of the record repeats its id, which must not grow with the record.
        return f"list_transform([{joined}], lambda id: if(strlen(id) > 200, sha256(id), nullif(id, '')))[1]"
    return f"if(coalesce({', '.join(value.sql for value in values)}) is not null, {joined}, null)"


def _value(work: Workings, name: str, cell: Cell) -> _Value:
    if cell.all:
        return _Value(name, _composite(work, name, cell))
    if cell in work.cells.lists:
        return _Value(name, _within_limit(work, cell), is_list=True)
    return _Value(name, work.cells.text(cell))


def _items(work: Workings, role: str, entity: EntityMapping) -> dict[Cell, tuple[str, str]]:
    """By `each` cell, the name of one item and the select item that unnests it. Lists pair up by place."""
    cells = [cell for cells in entity.identifiers.values() for cell in cells] + list(entity.traits.values())
    lists = {cell: _within_limit(work, cell) for cell in cells if cell.each}
    items, leader = {}, next(iter(lists.values()), "")
    for cell, sql in lists.items():
        paired = sql
        if sql != leader:
            filled, leading = f"list_count({sql})", f"list_count({leader})"
            is_uneven = f"len({sql}) != len({leader}) and {filled} not in (0, {leading}) and {leading} > 0"
            work.rows.reject(work.origin, [is_uneven], "lists of unequal length", label(cell), sql)
            paired = f"if({is_uneven}, [], {sql})"
        item = f"{sql}_of_{role.encode().hex()}"
        items[cell] = (item, f"unnest({paired}) as {item}")
    return items


def _within_limit(work: Workings, cell: Cell) -> str:
    column = work.cells.lists[cell]
    excess = work.converter.db.execute(
        f"select input_key, len({column}) from {work.cells.staged.table} where len({column}) > {MAX_VALUES}"
    ).fetchone()
    if excess:
        raise NexusError(
            f"one row has {excess[1]:,} values, over the limit of {MAX_VALUES:,}. Spread them over several rows.",
            place=f"{work.converter.files[excess[0]].name}, {label(cell)}",
        )
    return column


def _composite(work: Workings, name: str, cell: Cell) -> str:
    """The parts between bars. A part such as `unknown` would join strangers, so it is rejected."""
    parts = [_part(work, part) for part in cell.all]
    allowed = work.allowed_parts(name)
    blocked = literals(sorted(PLACEHOLDERS - {"true", "false", *allowed}))
    is_placeholder = " or ".join(
        f"((lower(trim({part}, '\"''')) in ({blocked}) or ({part} < '1' and {part} != '0' "
        f"and trim({part}, '0-/. ') = '')) and {part} not in ({literals(allowed or [''])}))"
        for part in parts
    )
    joined = work.derive("varchar", " || '|' || ".join(id_part_sql(part, "|") for part in parts))
    usable = work.derive("varchar", f"if({is_placeholder}, null, {joined})")
    work.rows.reject(work.origin, [f"{joined} is not null", f"{usable} is null"], "placeholder", name, joined)
    return usable


def _part(work: Workings, cell: Cell) -> str:
    """A birth date is the same part however a system spells it."""
    text, table = work.cells.text(cell), work.cells.staged.table
    is_date = f"regexp_matches({text}, {literal(_LOOKS_LIKE_DATE)})"
    if not work.converter.db.execute(f"select 1 from {table} where {is_date} limit 1").fetchone():
        return text
    date = work.converter.to_date(Texts(table, f"if({is_date}, {text}, null)", label(cell)))
    return f"coalesce(cast({date} as varchar), {text})"
