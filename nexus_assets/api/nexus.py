"""The Python interface."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb

from nexus_assets.api import explaining, exporting, searching
from nexus_assets.api.finding import find
from nexus_assets.api.health import Status, count_entities, read_status
from nexus_assets.api.links import member_keys
from nexus_assets.api.naming import entities_by_key
from nexus_assets.api.profiles import Profile, When, read_profile, utc_time
from nexus_assets.api.timeline import Event, read_events
from nexus_assets.config.project import Project, load_project
from nexus_assets.engines.access import open_results
from nexus_assets.errors import NexusError

if TYPE_CHECKING:
    import pandas as pd


class Nexus:
    """Reads a project's results. Each call sees the latest build, and nothing stays open between calls.

    A value is `type:value`, a bare value, or an entity id, current or retired.
    """

    def __init__(self, project: Project | str | os.PathLike[str] | None = None) -> None:
        self.project = project if isinstance(project, Project) else load_project(project)

    def lookup(self, value: str, *, at: When = None, limit: int = 20, events: bool = True) -> Profile:
        """The entity that a value names, now or as it was `at` a time, with at most `limit` items in each list."""
        time, limit = utc_time(at), _positive(limit)
        with self._results() as db:
            match = searching.find_or_offer(db, self.project, value)
            return read_profile(db, self.project.settings, match, time, limit, events)

    def events(self, value: str, *, at: When = None, limit: int = 20) -> list[Event]:
        """An entity's latest events."""
        with self._results() as db:
            key = find(db, self.project, value).entity_key
            last_seen_at = entities_by_key(db, [key])[key].last_seen_at
            return read_events(db, member_keys(db, [key]), last_seen_at, utc_time(at), _positive(limit))

    def explain(self, a: str, b: str) -> explaining.Explanation:
        """The shortest chain of links between two values, or what keeps them apart."""
        with self._results() as db:
            return explaining.explain(db, self.project.settings, find(db, self.project, a), find(db, self.project, b))

    def search(self, text: str = "", *, entity_type: str | None = None, limit: int = 20) -> list[searching.Hit]:
        """Entities by name, identifier, or a part of either."""
        with self._results() as db:
            return searching.search(db, self.project, text, entity_type, _positive(limit))

    def counts(self) -> dict[str, int]:
        """How many entities there are of each type."""
        with self._results() as db:
            return count_entities(db)

    def status(self) -> Status:
        """Counts, the last run's changes, and conflicts and rejections by cause."""
        with self._results() as db:
            return read_status(db)

    def entities(self, *entity_types: str) -> "pd.DataFrame":
        """The table `entities`, whole or for some types."""
        return self.table("entities", *entity_types)

    def relationships(self, *entity_types: str) -> "pd.DataFrame":
        """The table `relationships`, whole or where both ends are of these types."""
        return self.table("relationships", *entity_types)

    def table(self, name: str, *entity_types: str) -> "pd.DataFrame":
        """Any result table, whole or for some types."""
        with self._results() as db:
            return db.execute(
                exporting.select_table(exporting.result_tables(db), self.project, name, entity_types)
            ).df()

    def query(self, sql: str, parameters: Sequence[Any] = ()) -> "pd.DataFrame":
        """The result of a query over the result tables, with a parameter for each `?`."""
        with open_results(self.project) as db:
            return db.execute(sql, parameters).df()

    def export(
        self,
        folder: str | os.PathLike[str],
        *,
        file_format: exporting.Format = "parquet",
        entity_types: Sequence[str] = (),
        tables: Sequence[str] = (),
    ) -> dict[Path, int]:
        """Write a file for each table, and give each one's row count."""
        with self._results() as db:
            return exporting.export(db, self.project, Path(folder).expanduser(), file_format, entity_types, tables)

    @contextmanager
    def _results(self) -> Iterator[duckdb.DuckDBPyConnection]:
        with open_results(self.project) as db:
            try:
                yield db
            except duckdb.CatalogException as error:
                cause = str(error).splitlines()[0]
                raise NexusError(f"The results are from an older version. Run `nexus build`. ({cause})") from None


def _positive(limit: int) -> int:
    if limit < 1:
        raise NexusError(f"A limit is at least 1, not {limit}.")
    return limit
