"""List what a project's sources would read, without opening any data file."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from nexus_assets.config.project import Project
from nexus_assets.config.settings import Settings
from nexus_assets.config.sources import Mapping, Source, SourceTable, Table
from nexus_assets.errors import NexusError, suggestion
from nexus_assets.fingerprints import file_state, fingerprint
from nexus_assets.sources.as_of import file_time
from nexus_assets.sources.places.disk import find_files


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
    def patterns(self) -> tuple[str, ...]:
        """The globs of the files that are its inputs."""
        return (self.config or self.source).files


@dataclass(frozen=True)
class Input:
    """The unit that is read, replaced and removed whole: one file of a feed, or a SQL or dbt table."""

    feed: Feed
    path: str
    """Relative to the project; for a dbt table, the model's name."""
    fingerprint: str | None
    """Changes whenever reading it again could give other rows. None: it must always be read."""
    snapshot_at: datetime | None = None
    """When the export was taken, if its mapping says `snapshot: true`."""
    size: int = 0
    """The bytes of the files behind it."""


def list_inputs(project: Project) -> list[Input]:
    """Every input of every source, in the order of the config and then of the paths."""
    return [each for feed in _feeds(project.settings) for each in _inputs(project, feed)]


def watched_files(project: Project) -> list[Path]:
    """Every data and SQL file that the sources read now."""
    patterns = [pattern for feed in _feeds(project.settings) for pattern in feed.patterns]
    for source in project.settings.sources:
        patterns += [table.sql for table in source.tables.values() if table.sql]
        patterns += source.raw_patterns
    return sorted({project.root / path for pattern in patterns for path in find_files(project.root, pattern)})


def matching_files(root: Path, patterns: Iterable[str], place: str) -> list[str]:
    """The sorted paths that some globs match. Each glob must match something."""
    paths: set[str] = set()
    for pattern in patterns:
        if not (found := find_files(root, pattern)):
            nearby = find_files(root, str(Path(pattern).parent / "*"))
            raise NexusError(f"no file matches {pattern}.{suggestion(pattern, nearby)}", place=place)
        paths.update(found)
    return sorted(paths, key=path_order)


def path_order(path: str) -> tuple[list[str | int], str]:
    """Sorts later exports last: `a (1).csv` after `a.csv`, and `a10.csv` after `a9.csv`."""
    parts = re.split(r"([0-9]+)", re.sub(r"(\.[a-z]\w*)+$", "", path.lower()))
    return [int(part) if position % 2 else part for position, part in enumerate(parts)], path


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


def _feeds(settings: Settings) -> Iterator[Feed]:
    for source in settings.sources:
        for table in source.tables:
            yield Feed(f"{source.name}.{table}", source, table=table)
        for number, mapping in enumerate(source.mappings):
            yield Feed(f"{source.name}.mappings[{number}]", source, mapping=mapping)
        if source.connector:
            yield Feed(f"{source.name}.{source.connector}", source)


def _inputs(project: Project, feed: Feed) -> Iterator[Input]:
    settings = _settings_fingerprint(project.settings, feed)
    if isinstance(table := feed.config, Table) and not table.files:
        paths = matching_files(project.root, feed.source.raw_patterns, feed.name)
        raw = [(path, file_state(project.root / path)) for path in paths]
        size = sum(state[0] for _, state in raw)
        if table.sql:
            text = _sql_bytes(project.root, table.sql, feed)
            yield Input(feed, table.sql, fingerprint(settings, feed.source.raw, raw, text), size=size)
        elif table.dbt:
            yield Input(feed, table.dbt, fingerprint(settings, raw) if raw else None, size=size)
        return
    paths = matching_files(project.root, feed.patterns, feed.name)
    for path in paths:
        taken_at = None
        if feed.mapping and feed.mapping.snapshot:
            taken_at = file_time(feed.mapping, path, feed.source.timezone)
            if taken_at is None and len(paths) > 1:
                raise NexusError(f"cannot tell when this snapshot was taken. Set as_of in {feed.name}.", place=path)
        state = file_state(project.root / path)
        yield Input(feed, path, fingerprint(settings, path, state), taken_at, size=state[0])


def _settings_fingerprint(settings: Settings, feed: Feed) -> str:
    cells = feed.mapping.identifier_cells() if feed.mapping else ()
    return fingerprint(
        feed.table,
        feed.config and feed.config.model_dump_json(exclude={"files"}),
        feed.source.model_dump_json(exclude={"tables", "raw", "mappings", "files"}),
        sorted(settings.trait_types.items()),
        [allowed_parts(settings, feed.source, name) for name, cell in cells if cell.all],
    )


def _sql_bytes(root: Path, path: str, feed: Feed) -> bytes:
    try:
        return (root / path).read_bytes()
    except OSError as error:
        raise NexusError(f"{path}: {error.strerror}", place=feed.name) from None
