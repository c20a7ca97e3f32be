"""Read ordinary wide files through a mapping."""

from dataclasses import replace
from functools import partial

from nexus_assets.config.cells import Cell
from nexus_assets.config.project import Project
from nexus_assets.config.sources import EventMapping, Mapping, RelationshipMapping
from nexus_assets.quoting import literal
from nexus_assets.sources.as_of import file_time
from nexus_assets.sources.feeds import Feed, allowed_parts
from nexus_assets.sources.formats.batches import by_file_sql
from nexus_assets.sources.mapping.cells import label, stage_cells
from nexus_assets.sources.mapping.conversion import Converter, Texts
from nexus_assets.sources.mapping.records import Record, Workings, add_entity
from nexus_assets.sources.mapping.rows import Origin, Rows
from nexus_assets.sources.mapping.values import boolean_sql, id_part_sql

# How databases and data frames export a missing value.
_EMPTY = r"null|none|nil|nan|nat|n/a|\\n|[0 :.-]+"
_ROUNDED = r"\d([.,]\d+)?[Ee]\+\d+"


def read_mapping(converter: Converter, project: Project, feed: Feed, mapping: Mapping) -> dict[str, str]:
    cells = stage_cells(converter.db, project, feed, mapping, list(converter.files.values()))
    shared = {"input_key": "input_key", "file_row": "file_row"}
    origin = Origin(cells.staged.table, shared)
    work = Workings(
        converter,
        cells,
        Rows(),
        origin,
        partial(allowed_parts, project.settings, feed.source),
        project.settings.matched_traits,
    )
    work.rows.count(origin)
    work.rows.reject_skipped(cells.staged.skipped)

    own_time = _own_time(work, mapping)
    shared = {**shared, "occurred_at": _time(work, mapping, own_time)}
    if mapping.event and feed.source.events:
        shared["event_id"] = _event_id(work, mapping, mapping.event, own_time)
    work = replace(work, origin=replace(origin, shared=shared))
    if mapping.event and feed.source.events:
        _add_event(work, mapping, mapping.event)
    is_deleted, subject = _is_deleted(work, mapping), next(iter(mapping.entities), None)
    # A deleted row says nothing of its other entities, beyond that they exist.
    is_live = f"not {is_deleted}" if is_deleted else "true"
    records = {
        role: add_entity(work, role, entity, is_deleted=is_deleted)
        if role == subject
        else add_entity(work, role, entity, has_traits=is_live)
        for role, entity in mapping.entities.items()
    }
    for relationship in mapping.relationships if feed.source.relationships else ():
        is_declared = "true" if subject in (relationship.a, relationship.b) else is_live
        _add_relationship(work, relationship, records[relationship.a], records[relationship.b], is_declared)
    return work.rows.by_shape()


def _texts(work: Workings, cell: Cell) -> Texts:
    return Texts(work.cells.staged.table, work.cells.text(cell), label(cell))


def _is_deleted(work: Workings, mapping: Mapping) -> str | None:
    """Any value but an empty one or false means deleted, so that a `deleted_at` column serves as a flag does."""
    if mapping.deleted is None:
        return None
    text = work.cells.text(mapping.deleted)
    is_empty = f"{text} is null or regexp_full_match(lower({text}), {literal(_EMPTY)})"
    return work.derive("boolean", f"coalesce({boolean_sql(text)}, not ({is_empty}))")


def _own_time(work: Workings, mapping: Mapping) -> str:
    if not mapping.occurred_at:
        return "null::timestamp"
    texts = _texts(work, mapping.occurred_at)
    time = work.converter.to_row_time(texts)
    work.rows.reject_unread(work.origin, "time", texts.field, texts.sql, time)
    return time


def _time(work: Workings, mapping: Mapping, own_time: str) -> str:
    """A row's own time, or else its file's."""
    files, zone = work.converter.files, work.converter.source.timezone
    times = {key: file_time(mapping, file.name, zone) for key, file in files.items()}
    if not any(times.values()):
        return own_time
    return work.derive("timestamp", f"coalesce({own_time}, {by_file_sql(times)})")


def _event_id(work: Workings, mapping: Mapping, event: EventMapping, own_time: str) -> str:
    """`source:event name:id`. Null for a row that lacks the name or the whole id."""
    texts = {**work.cells.texts}
    if mapping.occurred_at in texts:
        # An export that spells its times another way must not double the events.
        spelled = f"replace(strftime({own_time}, '%Y%m%dT%H%M%S.%fZ'), '.000000', '')"
        texts[mapping.occurred_at] = f"coalesce({spelled}, {texts[mapping.occurred_at]})"
    if event.id:
        parts = [texts.get(cell) or work.cells.text(cell) for cell in event.id]
        parts = [part if part.isidentifier() else work.derive("varchar", part) for part in parts]
        joined = ", ".join(f"coalesce({id_part_sql(part, ':')}, '')" for part in parts)
        own, field = f"concat_ws(':', {joined})", ", ".join(map(label, event.id))
        is_missing = f"coalesce({', '.join(parts)}) is null"
        # A spreadsheet saves a long number as 1.2E+15, which many other ids round to as well.
        is_rounded = " or ".join(f"coalesce(contains({part}, '+') and {part} ~ '{_ROUNDED}', false)" for part in parts)
        work.rows.reject(work.origin, [is_missing], "missing value", field)
        work.rows.reject(work.origin, [is_rounded], "rounded number", field, own)
        own = f"if({is_missing} or {is_rounded}, null, {own})"
    else:
        texts |= {cell: f"array_to_string({sql}, ', ')" for cell, sql in work.cells.lists.items()}
        # In an order that rearranging the config does not change.
        read = [texts[cell] for cell in sorted(texts, key=lambda cell: label(cell).lower())]
        own = f"md5(to_json([{', '.join(read)}]))"
    name = work.cells.text(event.name)
    work.rows.reject(work.origin, [f"{name} is null"], "missing value", label(event.name))
    return work.derive("varchar", f"{literal(work.converter.source.name + ':')} || {name} || ':' || {own}")


def _add_event(work: Workings, mapping: Mapping, event: EventMapping) -> None:
    text, has_id = work.cells.text, f"{work.origin.shared['event_id']} is not null"
    columns = {
        "event_name": text(event.name),
        "event_type": text(event.type),
        "event_description": text(event.description),
    }
    if event.value:
        texts = _texts(work, event.value)
        columns["value"] = work.converter.to_number(texts)
        work.rows.reject_unread(work.origin, "number", texts.field, texts.sql, columns["value"])
    if event.properties:
        pairs = ", ".join(f"{literal(name)}, {text(cell)}" for name, cell in event.properties.items())
        columns["properties"] = f"json_object({pairs})"
    work.rows.add("events", work.origin, columns, [has_id])
    if touch := {name: text(cell) for name, cell in mapping.touchpoint or () if cell}:
        read = [text(cell) for _, cell in mapping.touchpoint or () if cell and cell.value is None]
        is_touch = f"coalesce({', '.join(read or touch.values())}) is not null"
        work.rows.add("touchpoints", work.origin, touch, [has_id, is_touch])


def _add_relationship(
    work: Workings, relationship: RelationshipMapping, a: Record, b: Record, is_declared: str
) -> None:
    text, origin = work.cells.text, b.spread(a.spread(work.origin))
    columns = {
        **{f"entity_a_{part}": sql for part, sql in a.reference.items()},
        **{f"entity_b_{part}": sql for part, sql in b.reference.items()},
        "entity_a_role": text(relationship.a_role),
        "entity_b_role": text(relationship.b_role),
        "relationship_type": text(relationship.type),
    }
    where = [a.is_present, b.is_present, is_declared]
    work.rows.reject(origin, [*where, f"{text(relationship.type)} is null"], "missing value", label(relationship.type))
    columns["relationship_direction"], is_known = work.rows.direction(origin, where, text(relationship.direction))
    is_active = _flag(work, relationship.is_active)
    columns |= {
        "is_active": f"coalesce({is_active}, true)",
        "is_primary": _flag(work, relationship.is_primary),
    }
    # A state that cannot be read must not count as active.
    is_read = f"{is_active} is not null or {text(relationship.is_active)} is null"
    where += [f"{text(relationship.type)} is not null", is_known, is_read]
    work.rows.add("relationship_declarations", origin, columns, where)


def _flag(work: Workings, cell: Cell | None) -> str:
    if cell is None:
        return "null::boolean"
    texts = _texts(work, cell)
    flag = work.converter.to_boolean(texts)
    work.rows.reject_unread(work.origin, "boolean", texts.field, texts.sql, flag)
    return flag
