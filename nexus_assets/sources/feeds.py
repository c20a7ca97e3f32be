"""List what a project's sources would read, each with its version."""

from collections import abc
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache, partial
from pathlib import Path

from duckdb import DuckDBPyConnection

from nexus_assets.config.databases import Location
from nexus_assets.config.project import Project
from nexus_assets.config.settings import Settings
from nexus_assets.config.sources import Mapping, Source, SourceTable, Table
from nexus_assets.errors import NexusError, suggestion
from nexus_assets.fingerprints import fingerprint
from nexus_assets.sources.as_of import file_time
from nexus_assets.sources.file_order import Date, dates_in, oldest_first
from nexus_assets.sources.formats.batches import File
from nexus_assets.sources.places import fetch, find, is_on_disk
from nexus_assets.sources.places.disk import find_files
from nexus_assets.sources.places.entry import Entry

Finder = Callable[[Location], list[Entry]]


@dataclass(frozen=True)
class Feed:
    """One table, one mapping or the connector of a source."""

    name: str
    source: Source
    table: SourceTable | None = None
    mapping: Mapping | None = None

    @property
    def config(self) -> Table | Mapping | None:
        """The feed's own settings. A connector has none besides its source's."""
        return self.source.tables[self.table] if self.table else self.mapping

    @property
    def sql(self) -> str | None:
        """The file that holds its SELECT, if it is a SQL table."""
        return self.source.tables[self.table].sql if self.table else None

    @property
    def locations(self) -> tuple[Location, ...]:
        """Where its inputs are. A SQL or dbt table has none of its own."""
        return self.config.locations if self.config else self.source.files


@dataclass(frozen=True)
class Input:
    """The unit that is read, replaced and removed whole: one file or table of a feed, or a SQL or dbt table."""

    feed: Feed
    path: str
    """As in `Entry`; for a dbt table, the model's name."""
    fingerprint: str | None
    """Changes whenever reading it again could give other rows. None: it must always be read."""
    snapshot_at: datetime | None = None
    """When the export was taken, if its mapping says `snapshot: true`."""
    size: int = 0
    """The bytes of the files behind it."""
    entry: Entry | None = None
    """None for a SQL or dbt table."""
    raw: dict[str, list[Entry]] = field(default_factory=dict, compare=False)
    """What a SQL or dbt table reads, by alias."""
    named_date: Date = ()
    """The date in its path, which says which of two files is the later."""
    version: str | None = None
    """As its fingerprint, but of its data alone and not of the settings. None: there is no telling."""

    @property
    def entries(self) -> list[Entry]:
        """The files and tables that hold its rows."""
        return [self.entry] if self.entry else [entry for entries in self.raw.values() for entry in entries]


def list_inputs(project: Project) -> list[Input]:
    """Every input of every source, in the order of the config and then of the paths."""
    finder = cache(partial(find, project))
    return [each for feed in list_feeds(project.settings) for each in _inputs(project, feed, finder)]


def open_inputs(db: DuckDBPyConnection, project: Project, inputs: abc.Mapping[int, Input]) -> list[File]:
    """Inputs, by their keys, as files on disk."""
    return [
        fetch(db, project, key, each.entry) if each.entry else File(key, each.path, project.root / each.path)
        for key, each in inputs.items()
    ]


def watched_files(project: Project) -> list[Path]:
    """Every data and SQL file on disk that the sources read now."""
    patterns = [*(str(each) for each in project.settings.locations if is_on_disk(each)), *project.settings.sql_files]
    paths = {path for pattern in patterns for path in find_files(project.root, pattern)}
    return [project.root / path for path in sorted(paths)]


def remote_locations(settings: Settings) -> list[Location]:
    """What the sources read from databases and object stores."""
    return list(dict.fromkeys(each for each in settings.locations if not is_on_disk(each)))


def matching_entries(
    project: Project, locations: Iterable[Location], place: str, finder: Finder | None = None
) -> list[Entry]:
    """The files and tables at some locations, oldest first. Each glob must match something."""
    entries: dict[str, Entry] = {}
    for location in locations:
        if not (found := finder(location) if finder else find(project, location)):
            pattern = str(location)
            nearby = find_files(project.root, str(Path(pattern).parent / "*")) if is_on_disk(pattern) else []
            raise NexusError(f"no file matches {pattern}.{suggestion(pattern, nearby)}", place=place)
        entries |= {entry.path: entry for entry in found}
    return [entries[path] for path in oldest_first(entries)]


def composite_types(settings: Settings) -> set[str]:
    """The identifier types that some mapping builds with `all`, as named after renaming."""
    return {
        source.identifier_types.get(name, name)
        for source in settings.sources
        for mapping in source.mappings
        for name, cell in mapping.identifier_cells()
        if cell.all
    }


def allowed_parts(settings: Settings, source: Source, identifier_type: str) -> list[str]:
    """The placeholders that a composite's `allow` setting lets stand as one of its parts."""
    name = source.identifier_types.get(identifier_type, identifier_type)
    rules = [settings.identifiers, *(each.identifiers for each in settings.entity_types.values())]
    return sorted({value.lower() for by_type in rules if name in by_type for value in by_type[name].allow})


def list_feeds(settings: Settings) -> Iterator[Feed]:
    for source in settings.sources:
        for table in source.tables:
            yield Feed(f"{source.name}.{table}", source, table=table)
        for number, mapping in enumerate(source.mappings):
            yield Feed(f"{source.name}.mappings[{number}]", source, mapping=mapping)
        if source.connector:
            yield Feed(f"{source.name}.{source.connector}", source)


def _inputs(project: Project, feed: Feed, finder: Finder) -> Iterator[Input]:
    settings = _settings_fingerprint(project.settings, feed)
    if isinstance(table := feed.config, Table) and not table.locations:
        aliases = feed.source.raw_locations.items()
        raw = {alias: matching_entries(project, locations, feed.name, finder) for alias, locations in aliases}
        size = sum(entry.size for entries in raw.values() for entry in entries)
        if table.sql:
            text = _sql_bytes(project.root, table.sql, feed)
            version = fingerprint(raw, text)
            yield Input(feed, table.sql, fingerprint(settings, version), size=size, raw=raw, version=version)
        elif table.dbt:
            known = fingerprint(raw) if raw else None
            yield Input(feed, table.dbt, known and fingerprint(settings, known), size=size, raw=raw, version=known)
        return
    entries = matching_entries(project, feed.locations, feed.name, finder)
    # One calendar file may move or cancel another's meetings, so all are read again when any changes.
    if feed.source.connector == "google_calendar" and not feed.config:
        settings = fingerprint(settings, entries)
    dates = dates_in([entry.path for entry in entries])
    for entry in entries:
        taken_at = None
        if feed.mapping and feed.mapping.snapshot:
            taken_at = file_time(feed.mapping, entry.path, feed.source.timezone)
            if taken_at is None and len(entries) > 1:
                cause = f"cannot tell when this snapshot was taken. Set as_of in {feed.name}."
                raise NexusError(cause, place=entry.path)
        version = fingerprint(entry)
        state = fingerprint(settings, version)
        yield Input(feed, entry.path, state, taken_at, entry.size, entry, named_date=dates[entry.path], version=version)


def _settings_fingerprint(settings: Settings, feed: Feed) -> str:
    cells = feed.mapping.identifier_cells() if feed.mapping else ()
    return fingerprint(
        feed.table,
        feed.config and feed.config.model_dump_json(exclude={"files"}),
        feed.source.model_dump_json(exclude={"deps", "tables", "raw", "mappings", "files"}),
        sorted(settings.trait_types.items()),
        [allowed_parts(settings, feed.source, name) for name, cell in cells if cell.all],
    )


def _sql_bytes(root: Path, path: str, feed: Feed) -> bytes:
    try:
        return (root / path).read_bytes()
    except OSError as error:
        raise NexusError(f"{path}: {error.strerror}", place=feed.name) from None
