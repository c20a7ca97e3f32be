"""Keep copies of the results where they are used: in databases, and as Parquet on disk or in an object store."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb
from filelock import FileLock

from nexus_assets.api.exporting import result_tables, select_table
from nexus_assets.config.databases import Destination
from nexus_assets.config.project import Project
from nexus_assets.delivery.database import deliver_rows
from nexus_assets.delivery.files import deliver_files
from nexus_assets.delivery.tables import Delivered, ResultTable
from nexus_assets.engines.access import open_results
from nexus_assets.errors import NexusError
from nexus_assets.quoting import literal
from nexus_assets.sources.privacy import audience, make_folder


def deliver(project: Project, destination: Destination) -> list[Delivered]:
    """Makes a destination equal to the published results. It compares the two, so it makes up for any missed run."""
    try:
        # The results are opened under the lock, so that older ones are never delivered after newer ones.
        with _working_folder(project, destination) as folder, open_results(project) as db:
            db.execute(f"set temp_directory = {literal(str(folder))}; set preserve_insertion_order = false")
            known = result_tables(db)
            tables = [
                ResultTable(name, select_table(known, project, name, destination.entity_types or ()), known[name])
                for name in dict.fromkeys(destination.tables)
            ]
            if destination.files:
                return deliver_files(db, project, destination, tables, folder)
            return deliver_rows(db, project, destination, tables)
    except NexusError as error:
        raise error.at(f"destination {destination.name}") from None
    except (OSError, duckdb.Error) as error:
        raise NexusError("{}", place=f"destination {destination.name}", values=[error]) from None


@contextmanager
def _working_folder(project: Project, destination: Destination) -> Iterator[Path]:
    """Be the destination's only delivery, and clear up after one that was killed."""
    folder = project.private / f"delivery-{destination.name}"
    make_folder(project.private, audience(project))
    with FileLock(f"{folder}.lock"):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(mode=0o700)
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)
