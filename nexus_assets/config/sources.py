"""The `sources:` part of `nexus.yaml`."""

import codecs
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo, available_timezones

from pydantic import AfterValidator, BeforeValidator, Discriminator, Field, Tag, model_validator

from nexus_assets.config.cells import Cell, Column, Columns, Flag, Identifiers, Label, Trait
from nexus_assets.config.databases import DatabaseRows, InDatabase, Location
from nexus_assets.config.section import ByIdentifierType, Section, Texts, identifier_type
from nexus_assets.errors import suggestion

SourceTable = Literal["events", "entity_identifiers", "entity_traits", "relationship_declarations", "touchpoints"]
DIRECTIONS = ("a_to_b", "b_to_a", "bidirectional")
_CONNECTOR_TYPES = {
    "gmail": ("email", "domain"),
    "google_calendar": ("email", "domain"),
    "segment": ("user_id", "anonymous_id", "email", "phone", "group_id", "domain"),
}


class EventMapping(Section):
    """The event that each row records."""

    name: Label
    """What happened, such as `order placed`."""
    type: Label | None = None
    """The kind of event, such as `crm` or `meeting`."""
    description: Column | None = None
    """A line of text about the event."""
    id: Columns = ()
    """The columns that tell events apart. By default, all that the mapping reads."""
    value: Column | None = None
    """A number, such as an order's total."""
    properties: dict[str, Column] = {}
    """More columns to keep with the event, as JSON."""


class TouchpointMapping(Section):
    """The marketing touch that a row's event was. A row with none of these is no touchpoint."""

    channel: Column | None = None
    """The channel, such as `paid search`."""
    utm_source: Column | None = None
    """The site or newsletter that sent the visit."""
    utm_medium: Column | None = None
    """The medium, such as `cpc`."""
    utm_campaign: Column | None = None
    """The campaign."""
    click_id: Column | None = None
    """An advertising network's id for the click."""


class EntityMapping(Section):
    """An entity that each row names. Its label is also its role in the row's event."""

    type: str
    """One of the project's `entity_types`."""
    identifiers: ByIdentifierType[Identifiers] = {}
    """The column, or list of columns, for each identifier type. Only a type with `match` can do without."""
    traits: dict[str, Trait] = {}
    """The column for each trait."""

    @property
    def is_many(self) -> bool:
        """Whether a row names one such entity per value of an `each`."""
        return any(cell.each for cells in self.identifiers.values() for cell in cells)

    @model_validator(mode="after")
    def _each_stands_alone(self) -> Self:
        for name, cells in self.identifiers.items():
            if self.is_many and not all(cell.each for cell in cells):
                raise ValueError(f"{name} needs each too, or it would merge all the row's entities into one")
            if self.is_many and len(cells) > 1:
                raise ValueError(f"list the columns of {name} under one each: {{each: [A, B]}}")
        if not self.is_many and any(cell.each for cell in self.traits.values()):
            raise ValueError("a trait can use each only when the identifiers do")
        return self


class RelationshipMapping(Section):
    """A relationship between two of a row's entities. A row that lacks either declares none."""

    a: str
    """The label of the first entity."""
    b: str
    """The label of the second entity."""
    type: Label
    """The relationship type, such as `membership`."""
    a_role: Label | None = None
    """What a is to b, such as `member`."""
    b_role: Label | None = None
    """What b is to a, such as `organization`."""
    direction: Label | None = None
    """`a_to_b` (the default), `b_to_a` or `bidirectional`."""
    is_active: Flag | None = None
    """`true` (the default), `false`, or a column that says which."""
    is_primary: Flag | None = None
    """`true`, `false`, or a column that says which. By default scoring decides."""

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        if self.a == self.b:
            raise ValueError(f"a and b are both {self.a!r}; map the other entity under a label of its own")
        if self.direction and self.direction.value not in (None, *DIRECTIONS):
            raise ValueError(f"direction must be one of {', '.join(DIRECTIONS)}")
        return self


class _Rows(InDatabase):
    """Where the rows are."""

    files: Texts = ()
    """Globs or a Delta table, on disk or in an object store: CSV, TSV, Excel, JSON or Parquet, gzipped or not."""
    sheet: str | None = None
    """The sheet of a workbook. By default, the one that has the columns."""
    root: str | None = None
    """The array in a JSON document that holds the rows, such as `data.items`."""

    @property
    def locations(self) -> tuple[Location, ...]:
        return (rows,) if (rows := self.database_rows) else self.files


class Mapping(_Rows):
    """How the columns of ordinary wide files or tables become events, entities and relationships."""

    where: str | None = None
    """A DuckDB condition over the file's columns, which are text. Only rows that meet it are read."""
    occurred_at: Column | None = None
    """When what the row says was true."""
    as_of: str | None = None
    """The time of rows that have none: `2025-01-31`, or a pattern in the file's name such as `%Y-%m-%d`."""
    snapshot: bool = False
    """Each file is a full export: a trait or relationship that a later one lacks ends then."""
    deleted: Flag | None = None
    """Marks the record of the row's first entity as deleted, with any value but an empty one or false."""
    event: EventMapping | None = None
    """The event that each row records."""
    touchpoint: TouchpointMapping | None = None
    """The marketing touch that the event was."""
    entities: dict[str, EntityMapping] = {}
    """The entities that each row names, by a label of your choice."""
    relationships: tuple[RelationshipMapping, ...] = ()
    """The relationships between those entities."""

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        if bool(self.files) == bool(self.database):
            raise ValueError("a mapping needs exactly one of files and database")
        if not (self.event or self.entities):
            raise ValueError("a mapping needs entities or an event")
        if self.deleted and not self.entities:
            raise ValueError("deleted needs entities")
        if self.touchpoint and not self.event:
            raise ValueError("a touchpoint needs an event")
        for label in (end for each in self.relationships for end in (each.a, each.b)):
            if label not in self.entities:
                hint = suggestion(label, self.entities) or f" The labels are: {', '.join(self.entities)}."
                raise ValueError(f"relationships: {label!r} is not a label under entities.{hint}")
        if self.as_of and "%" not in self.as_of:
            try:
                datetime.fromisoformat(self.as_of)
            except ValueError:
                raise ValueError("as_of is a time such as 2025-01-31 or a pattern such as %Y-%m-%d") from None
        return self

    def identifier_cells(self) -> Iterator[tuple[str, Cell]]:
        """Each identifier type and a cell that gives it."""
        for entity in self.entities.values():
            yield from ((name, cell) for name, cells in entity.identifiers.items() for cell in cells)


class Table(_Rows):
    """A table that is already in the shape Nexus takes in: exactly one of `files`, `database`, `sql` and `dbt`."""

    sql: str | None = None
    """A file holding a SELECT over the source's `raw` aliases."""
    dbt: str | None = None
    """The name of a model in the dbt project."""

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        if sum(map(bool, (self.files, self.database, self.sql, self.dbt))) != 1:
            raise ValueError("give exactly one of a glob, database, sql and dbt")
        return self


def _bare_globs_are_files(given: Any) -> Any:
    return {"files": given} if isinstance(given, str | list) else given


TableOrGlobs = Annotated[Table, BeforeValidator(_bare_globs_are_files, json_schema_input_type=str | list[str] | Table)]
Raw = Annotated[
    Annotated[Texts, Tag("files")] | Annotated[DatabaseRows, Tag("database")],
    Discriminator(lambda given: "database" if isinstance(given, dict | DatabaseRows) else "files"),
]


def _is_zone(name: str) -> str:
    with suppress(KeyError, ValueError, OSError):
        return ZoneInfo(name).key
    zones = {zone.lower(): zone for zone in available_timezones()}
    if name.lower() not in zones:
        hint = suggestion(name, zones.values()) or " Give a name such as Europe/Berlin."
        raise ValueError(f"unknown time zone.{hint}")
    return zones[name.lower()]


def _is_encoding(name: str) -> str:
    try:
        return codecs.lookup(name).name
    except LookupError:
        raise ValueError("unknown encoding. Give a name such as cp1250 or shift_jis") from None


def _are_formats(formats: tuple[str, ...]) -> tuple[str, ...]:
    if any("%" not in each for each in formats):
        raise ValueError('write a date format with % codes, in quotes: "%d/%m/%Y"')
    return formats


class Source(Section):
    """One system that data comes from."""

    name: Annotated[str, Field(min_length=1)]
    """How results name this source."""
    deps: Texts = ()
    """The keys of Dagster assets that this source waits for, such as `fivetran/app/users`."""
    tables: dict[SourceTable, TableOrGlobs] = {}
    """Tables already in the shape Nexus takes in: a glob, a database's table, `{sql: file}` or `{dbt: model}`."""
    raw: dict[str, Raw] = {}
    """The files or database tables that `sql` and `dbt` tables read, by alias."""
    mappings: tuple[Mapping, ...] = ()
    """Ordinary wide files, mapped by column."""
    connector: Literal["gmail", "google_calendar", "segment"] | None = None
    """A built-in reader for a system's own export format."""
    files: Texts = ()
    """The files that the connector reads."""
    events: bool = True
    """Take events and touchpoints from this source."""
    entities: bool = True
    """Take identifiers and traits from this source."""
    relationships: bool = True
    """Take relationships from this source."""
    entity_types: Texts | None = None
    """Take only these entity types from this source."""
    relationship_types: Texts | None = None
    """Take only these relationship types from this source."""
    identifier_types: ByIdentifierType[Annotated[str, AfterValidator(identifier_type)]] = {}
    """Rename this source's identifier types."""
    timezone: Annotated[str, AfterValidator(_is_zone)] = "UTC"
    """The zone of times that carry no offset, such as `America/New_York`."""
    date_format: Annotated[Texts, AfterValidator(_are_formats)] = ()
    """`strptime` formats, for dates that are unusual or could be read two ways."""
    decimal_mark: Literal[".", ","] | None = None
    """The decimal mark, for numbers such as `1,234` that could be read two ways."""
    encoding: Annotated[str, AfterValidator(_is_encoding)] | None = None
    """The encoding of text files that are not Unicode. By default it is detected."""

    @property
    def raw_locations(self) -> dict[str, tuple[Location, ...]]:
        return {alias: given if isinstance(given, tuple) else (given,) for alias, given in self.raw.items()}

    @property
    def locations(self) -> list[Location]:
        """Everything that it reads rows from."""
        parts = (*self.tables.values(), *self.mappings)
        groups = (self.files, *self.raw_locations.values(), *(part.locations for part in parts))
        return [location for group in groups for location in group]

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        if self.files and not self.connector:
            raise ValueError("files goes with connector; a mapping names its files under mappings")
        if self.connector and not self.files:
            raise ValueError("a connector needs files")
        if not (self.tables or self.mappings or self.connector):
            raise ValueError("a source needs tables, mappings or a connector")
        if self.raw and not any(table.sql or table.dbt for table in self.tables.values()):
            raise ValueError("raw goes with a sql or dbt table")
        return self

    @model_validator(mode="after")
    def _renames_its_own_types(self) -> Self:
        # A table's identifier types are in its rows.
        if self.tables:
            return self
        own = {name for mapping in self.mappings for name, _ in mapping.identifier_cells()}
        own.update(_CONNECTOR_TYPES[self.connector] if self.connector else ())
        for name in self.identifier_types:
            if name not in own:
                hint = suggestion(name, own) or f" It has: {', '.join(sorted(own))}."
                raise ValueError(f"identifier_types renames {name!r}, which this source does not have.{hint}")
        return self
