"""The folder of Parquet results. Tables never change in place: a version is a manifest that lists their folders.

manifest.json           the published version
versions/<id>.json      each version that is still kept. A reader holds a shared lock on its own.
tables/<name>-<id>/     Parquet files
"""

import fcntl
import json
import os
import re
import shutil
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import IO
from uuid import uuid4

from nexus_assets.config.project import Project
from nexus_assets.errors import NexusError

# Only what has such a name is ever deleted, in case the folder holds other things too.
_ID = "[0-9a-f]" * 32


@dataclass(frozen=True)
class Table:
    folder: str
    """Relative to the store."""
    columns: dict[str, str]
    """As DuckDB names their types."""
    made_from: str | None = None
    """For a view that was written out, a digest of everything that it read."""


@dataclass(frozen=True)
class Version:
    id: str = ""
    tables: dict[str, Table] = field(default_factory=dict)
    views: dict[str, str] = field(default_factory=dict)
    """Each view's SELECT, in DuckDB's dialect."""


def store_of(project: Project) -> Path:
    return (project.root / Path(project.settings.engine.path).expanduser()).resolve()


def has_version(store: Path) -> bool:
    return (store / "manifest.json").exists()


def new_folder(name: str) -> str:
    return f"tables/{re.sub(r'[^a-z0-9_.]', '_', name)}-{uuid4().hex}"


def latest_version(store: Path) -> Version:
    return _read(store / "manifest.json")


def version_ids(store: Path) -> set[str]:
    """Those of the versions that are still kept."""
    return {path.stem for path in store.glob(f"versions/{_ID}.json")}


def lease_latest(store: Path) -> tuple[Version, IO[bytes]]:
    """The published version, and an open file that keeps its tables from being deleted until it is closed."""
    while True:
        version = latest_version(store)
        with suppress(FileNotFoundError):
            lease = _file_of(store, version.id).open("rb")
            fcntl.flock(lease, fcntl.LOCK_SH)
            if _file_of(store, version.id).exists():
                return version, lease
            lease.close()
        if latest_version(store).id == version.id:
            raise NexusError(f"{_file_of(store, version.id)} is missing. Restore it as a copy of manifest.json.")


def publish(store: Path, version: Version) -> None:
    text = json.dumps(asdict(version), indent=1)
    (store / "versions").mkdir(exist_ok=True)
    pending = store / "manifest.json.next"
    manifests = [_file_of(store, version.id), pending]
    for path in manifests:
        path.write_text(text, encoding="utf-8")
    parts = [part for table in version.tables.values() for part in (store / table.folder).glob("*.parquet")]
    for path in parts + manifests:
        with path.open("rb") as file:
            os.fsync(file.fileno())
    pending.replace(store / "manifest.json")


def clear_up(store: Path, keep: set[str], *, spare_readers: bool = True) -> None:
    """Delete every version but these, and every folder that no version lists."""
    needed: set[str] = set()
    for path in store.glob(f"versions/{_ID}.json"):
        with path.open("rb+") as file:
            if path.stem in keep or (spare_readers and _is_leased(file)):
                needed.update(table.folder for table in _read(path).tables.values())
            else:
                path.unlink()
    for folder in store.glob(f"tables/*-{_ID}"):
        if f"tables/{folder.name}" not in needed:
            shutil.rmtree(folder)


def leave(project: Project, store: Path) -> None:
    """Delete a store that the project has moved out of. One outside its folder may still serve a copy of it."""
    if not store.is_relative_to(project.root):
        return
    for name in ("manifest.json", "writer.lock"):
        (store / name).unlink(missing_ok=True)
    clear_up(store, set(), spare_readers=False)
    for folder in (store / "tables", store / "versions", store):
        with suppress(OSError):
            folder.rmdir()


def _is_leased(file: IO[bytes]) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    return False


def _file_of(store: Path, version_id: str) -> Path:
    return store / "versions" / f"{version_id}.json"


def _read(path: Path) -> Version:
    try:
        found = json.loads(path.read_bytes())
        return Version(found["id"], {name: Table(**table) for name, table in found["tables"].items()}, found["views"])
    except (ValueError, KeyError, TypeError):
        raise NexusError(f"{path} was not written by Nexus. Move it away, or choose another engine.path.") from None
