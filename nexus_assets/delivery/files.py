"""Deliver to a folder on disk or in an object store: one Parquet file per table, replaced when its rows change."""

import json
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection
from fsspec.implementations.local import LocalFileSystem

from nexus_assets.config.databases import Destination
from nexus_assets.config.project import Project
from nexus_assets.delivery.tables import Delivered, ResultTable
from nexus_assets.errors import NexusError
from nexus_assets.fingerprints import fingerprint
from nexus_assets.quoting import literal
from nexus_assets.sources.privacy import Audience, audience
from nexus_assets.stores.objects import is_url, open_store

REGISTER = "_nexus_deliveries.json"
"""Lists the files that Nexus made in the folder. Readers of Parquet pass over names that start with `_`."""


def deliver_files(
    db: DuckDBPyConnection, project: Project, destination: Destination, tables: Sequence[ResultTable], work: Path
) -> list[Delivered]:
    with _open_folder(project, destination.files or "") as folder:
        present = folder.names()
        register = _read_register(folder) if REGISTER in present else {}
        if (owner := register.get("destination", destination.name)) != destination.name:
            raise NexusError(f"the folder belongs to a destination named {owner}. Use that name, or another folder.")
        last = {name: state for name, state in register.get("tables", {}).items() if f"{name}.parquet" in present}
        for table in tables:
            if f"{table.name}.parquet" in present and table.name not in last:
                raise NexusError(f"it has a file {table.name}.parquet that Nexus did not make. Choose another folder.")
        states = {table.name: _state(db, table) for table in tables}
        changed = [table for table in tables if states[table.name] != last.get(table.name)]
        dropped = [name for name in last if name not in states]

        def record(tables: object) -> None:
            (work / REGISTER).write_text(json.dumps({"destination": destination.name, "tables": tables}))
            folder.put(work / REGISTER)

        for table in changed:
            path = literal(str(work / f"{table.name}.parquet"))
            db.execute(f"copy ({table.select}) to {path} (format parquet, compression zstd)")
        if changed or dropped:
            # Listed first, without digests: if this run stops half way, the next one writes these files again.
            record(last | {table.name: {"rows": _rows(last, table.name)} for table in changed})
            for table in changed:
                folder.put(work / f"{table.name}.parquet")
            # No erasure would reach the rows of a table that is no longer delivered.
            for name in dropped:
                folder.store.rm_file(f"{folder.path}/{name}.parquet")
            record(states)
    replaced = {*dropped, *(table.name for table in changed)}
    delivered = []
    for name in (*states, *dropped):
        rows = _rows(states, name)
        delivered.append(Delivered(name, rows, *((rows, _rows(last, name)) if name in replaced else (0, 0))))
    return delivered


def _read_register(folder: "_Folder") -> dict[str, Any]:
    try:
        return dict(json.loads(folder.store.cat_file(f"{folder.path}/{REGISTER}")))
    except (TypeError, ValueError):
        raise NexusError(f"{REGISTER} is damaged. Delete it and the delivered files, and they are made anew.") from None


def _state(db: DuckDBPyConnection, table: ResultTable) -> dict[str, object]:
    [(rows, total)] = db.execute(f"select count(*), sum({table.row_digest}) from ({table.select})").fetchall()
    return {"rows": rows, "digest": fingerprint(total, table.columns)}


def _rows(states: dict[str, dict[str, object]], name: str) -> int:
    return int(str(states.get(name, {}).get("rows", 0)))


@dataclass(frozen=True)
class _Folder:
    store: Any
    """An fsspec file system."""
    path: str
    readers: Audience | None
    """Who may read the files, if they are on disk."""

    def names(self) -> set[str]:
        found = self.store.ls(self.path, detail=False) if self.store.exists(self.path) else ()
        return {name.rpartition("/")[2] for name in found}

    def put(self, file: Path) -> None:
        """Readers see the old file or the new one, and never part of either."""
        if self.readers is None:
            self.store.put_file(str(file), f"{self.path}/{file.name}")
            return
        unfinished = Path(self.path, ".unfinished")
        unfinished.parent.mkdir(parents=True, exist_ok=True)
        unfinished.touch()
        self.readers.restrict(unfinished)
        shutil.copyfile(file, unfinished)
        unfinished.replace(unfinished.with_name(file.name))


@contextmanager
def _open_folder(project: Project, files: str) -> Iterator[_Folder]:
    if is_url(files):
        with open_store(project.root, files) as (store, path):
            yield _Folder(store, path, None)
    else:
        folder = project.root / Path(files).expanduser()
        yield _Folder(LocalFileSystem(), folder.as_posix(), audience(project))
