"""The Python interface."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb

from nexus_assets.api import evaluating, explaining, exporting, matching, searching
from nexus_assets.api.health import Status, count_entities, read_status
from nexus_assets.api.links import member_keys
from nexus_assets.api.offering import find_or_offer
from nexus_assets.api.paging import Page, Window
from nexus_assets.api.profiles import Profile, When, read_profile, utc_time
from nexus_assets.api.timeline import Event, read_event, read_events, with_others
from nexus_assets.config.project import Project, load_project
from nexus_assets.engines.access import format_version, open_results
from nexus_assets.engines.formats import FORMAT_VERSION
from nexus_assets.errors import NexusError

if TYPE_CHECKING:
    import pandas as pd


class Nexus:
    """Reads a project's results. Each call sees the latest build, and nothing stays open between calls.

    A value is `type:value`, a bare value, or an entity id, current or retired.
    """

    def __init__(self, project: Project | str | os.PathLike[str] | None = None) -> None:
        self.project = project if isinstance(project, Project) else load_project(project)

    def lookup(self, value: str, *, at: When = None, limit: int = 20, offset: int = 0, events: bool = True) -> Profile:
        """The entity that a value names, now or as it was `at` a time, with at most `limit` items in each list."""
        time, window = utc_time(at), Window(limit, offset)
        with self.results() as db:
            [match] = find_or_offer(db, self.project, value)
            return read_profile(db, self.project.settings, match, time, window, events)

    def events(self, value: str, *, at: When = None, limit: int = 20, offset: int = 0) -> Page[Event]:
        """An entity's events, latest first."""
        time, window = utc_time(at), Window(limit, offset)
        with self.results() as db:
            [match] = find_or_offer(db, self.project, value)
            return with_others(db, read_events(db, member_keys(db, [match.entity_key]), time, window), match.entity_key)

    def event(self, event_id: str, *, limit: int = 20, offset: int = 0) -> Event:
        """One event, with everyone who took part."""
        with self.results() as db:
            return read_event(db, event_id, Window(limit, offset))

    def explain(self, a: str, b: str, *, limit: int = 100, offset: int = 0) -> explaining.Explanation:
        """The shortest chain of links between two values, or what keeps them apart."""
        with self.results() as db:
            one, other = find_or_offer(db, self.project, a, b)
            return explaining.explain(db, self.project.settings, one, other, Window(limit, offset))

    def search(
        self, text: str = "", *, entity_type: str | None = None, limit: int = 20, offset: int = 0
    ) -> Page[searching.Hit]:
        """Entities by any name or identifier that they have had, or a part of one."""
        with self.results() as db:
            return searching.search(db, self.project, text, entity_type, Window(limit, offset))[0]

    def candidates(
        self, *, entity_type: str | None = None, limit: int = 20, offset: int = 0
    ) -> Page[matching.Candidate]:
        """The pairs that matching left for review, best first."""
        with self.results() as db:
            return matching.candidates(db, self.project.settings, entity_type, Window(limit, offset))

    def evaluate(self, truth: str, *, limit: int = 5) -> list[evaluating.Evaluation]:
        """Pairwise precision and recall against a trait that holds the answer, for each entity type that has it."""
        with self.results() as db:
            return evaluating.evaluate(db, self.project.settings, truth, Window(limit))

    def counts(self) -> dict[str, int]:
        """How many entities there are of each type."""
        with self.results() as db:
            return count_entities(db)

    def status(self) -> Status:
        """Counts, the last run's changes, and conflicts and rejections by cause."""
        with self.results() as db:
            return read_status(db, self.project.settings)

    def entities(self, *entity_types: str) -> "pd.DataFrame":
        """The table `entities`, whole or for some types."""
        return self.table("entities", *entity_types)

    def relationships(self, *entity_types: str) -> "pd.DataFrame":
        """The table `relationships`, whole or where both ends are of these types."""
        return self.table("relationships", *entity_types)

    def table(self, name: str, *entity_types: str) -> "pd.DataFrame":
        """Any result table, whole or for some types."""
        with self.results() as db:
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
        verbatim: bool = False,
    ) -> dict[Path, int]:
        """Write a file for each table, and give each one's row count. `verbatim` is for CSV that a program reads."""
        with self.results() as db:
            return exporting.export(
                db, self.project, Path(folder).expanduser(), file_format, entity_types, tables, verbatim
            )

    @contextmanager
    def results(self) -> Iterator[duckdb.DuckDBPyConnection]:
        """A read-only connection to the latest build, for several questions that must all see the same one."""
        with open_results(self.project) as db:
            try:
                yield db
            except (duckdb.CatalogException, duckdb.BinderException) as error:
                # In today's format, a missing table or column may instead be a fault, so it is named.
                cause = "" if format_version(db) < FORMAT_VERSION else f" ({str(error).splitlines()[0]})"
                raise NexusError(f"The results are from an older version. Run `nexus build`.{cause}") from None
