"""Where inputs are kept. `find` lists what a place holds, with versions, and `fetch` makes one readable as a file."""

from pathlib import Path

from duckdb import DuckDBPyConnection

from nexus_assets.config.databases import DatabaseRows, Location
from nexus_assets.config.project import Project
from nexus_assets.fingerprints import fingerprint
from nexus_assets.sources.formats.batches import File
from nexus_assets.sources.places import delta, disk, object_store
from nexus_assets.sources.places.entry import Entry
from nexus_assets.sources.scratch import fetched_file
from nexus_assets.stores.objects import is_url


def is_on_disk(location: Location) -> bool:
    """Whether looking at it is cheap, and troubles no server."""
    return isinstance(location, str) and not is_url(location)


def find(project: Project, location: Location) -> list[Entry]:
    """What a glob, a folder or a database's table or query holds now. It writes nothing."""
    if isinstance(location, DatabaseRows):
        # The database libraries are slow to import.
        from nexus_assets.sources.places.database import find_rows

        return [find_rows(project, location)]
    return object_store.find(project.root, location) if is_url(location) else disk.find(project.root, location)


def fetch(db: DuckDBPyConnection, project: Project, key: int, entry: Entry) -> File:
    """A file on disk is read where it lies. Anything else is copied, once a build, to a working file."""
    if entry.kind == "file":
        return File(key, entry.path, project.root / entry.path)
    name = entry.path.rpartition("/")[2]
    path = fetched_file(db, fingerprint(entry), name if entry.kind == "object" else f"{name}.parquet")
    if not path.exists():
        _copy(project, entry, unfinished := path.with_name(".unfinished"))
        unfinished.replace(path)
    return File(key, entry.path, path, is_table=entry.kind != "object")


def _copy(project: Project, entry: Entry, target: Path) -> None:
    if entry.rows:
        from nexus_assets.sources.places.database import copy_rows

        copy_rows(project, entry.rows, target)
    else:
        (delta if entry.kind == "delta" else object_store).copy(project.root, entry, target)
