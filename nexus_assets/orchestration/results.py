"""A resource through which other assets read the results."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from dagster_duckdb import DuckDBResource
from duckdb import DuckDBPyConnection

from nexus_assets.config.project import load_project
from nexus_assets.engines.access import open_results
from nexus_assets.quoting import quote


class NexusResults(DuckDBResource):
    """The results of a Nexus project. Connections are read-only, so they never hold up a build."""

    @contextmanager
    def get_connection(self) -> Iterator[DuckDBPyConnection]:
        with open_results(load_project(Path(self.database).parent)) as db:
            for name, value in self.connection_config.items():
                db.execute(f"set {quote(name)} = ?", [value])
            yield db
