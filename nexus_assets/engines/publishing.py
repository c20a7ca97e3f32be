"""Write a copy of `nexus.duckdb`, then rename it into place, so that readers never see half a run."""

import errno
import os
import re
import shutil
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

import duckdb
from filelock import FileLock, Timeout

from nexus_assets.config.project import Project
from nexus_assets.connecting import open_duckdb
from nexus_assets.engines.copying import copy_over, keep_spare, take_spare
from nexus_assets.errors import NexusError
from nexus_assets.quoting import literal
from nexus_assets.sources.privacy import Audience, audience, make_folder

Notify = Callable[[str], None]

_PATIENCE_SECONDS = 600


@dataclass(frozen=True)
class Draft:
    """A working copy of the warehouse."""

    path: Path
    target: Path
    spare: Path
    readers: Audience
    wait_for_copy: Callable[[], None] = lambda: None

    def publish(self, *, keeps_spare: bool = False) -> None:
        """With `keeps_spare`, the file that it replaces stays on disk until the next run."""
        self.spare.unlink(missing_ok=True)
        if keeps_spare:
            keep_spare(self.target, self.spare)
        try:
            self._put_in_place(self.path)
        except OSError as error:
            if error.errno != errno.EXDEV:
                raise
            # A symbolic link can lead to another file system, which a rename cannot reach.
            _landing(self.target).touch(mode=0o600)
            self._put_in_place(shutil.copyfile(self.path, _landing(self.target)))
            self.path.unlink()

    def _put_in_place(self, path: Path) -> None:
        with path.open("rb+") as file:
            os.fsync(file.fileno())
        # The new file keeps the old one's permissions, less any that the sources do not grant.
        shutil.copymode(self.target if self.target.exists() else self.path, path)
        self.readers.restrict(path)
        # The draft has taken in the old file's log, which would make the new file unopenable.
        write_ahead_log(self.target).unlink(missing_ok=True)
        path.replace(self.target)


def new_draft(project: Project) -> Draft:
    """If `nexus.duckdb` is a symbolic link, the file that it leads to is the one to replace."""
    path = project.private / "draft" / project.database.name
    return Draft(path, project.database.resolve(), project.private / "spare.duckdb", audience(project))


def _landing(database: Path) -> Path:
    return database.with_name(f".{database.name}.tmp")


def write_ahead_log(database: Path) -> Path:
    return Path(f"{database.resolve()}.wal")


@contextmanager
def writer_lock(project: Project, notify: Notify) -> Iterator[None]:
    """Be the project's only run, and clear up after any that was killed."""
    readers = audience(project)
    make_folder(project.private, readers)
    lock = FileLock(project.private / "writer.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        notify("Waiting for another run to finish")
        lock.acquire()
    try:
        _clear_up(project, readers)
        yield
    finally:
        _clear_up(project, readers)
        lock.release()


def _clear_up(project: Project, readers: Audience) -> None:
    """Remove any draft, and close Nexus's files to whoever has been shut out of the sources since they were written."""
    shutil.rmtree(project.private / "draft", ignore_errors=True)
    with suppress(OSError):
        _landing(project.database.resolve()).unlink()
    working = [] if readers.is_everyone else [path for path in project.private.rglob("*") if not path.is_symlink()]
    for path in (project.database, project.suppressions, project.overrides, *working):
        readers.restrict(path)


def is_being_built(project: Project) -> bool:
    """Whether a live process holds the writer lock."""
    try:
        with FileLock(project.private / "writer.lock", blocking=False):
            return False
    except Timeout:
        return True


def attach_read_only(database: Path, notify: Notify | None = None) -> duckdb.DuckDBPyConnection:
    """A connection to the file as it is now. While it is open, no other process can write to the file.

    With `notify`, it waits for a process that already has the file open for writing.
    """
    # Connecting by path would hand back any older version of the file that this process still has open.
    db = open_duckdb()
    for waited in range(_PATIENCE_SECONDS * 5):
        try:
            return db.execute(f"attach {literal(str(database))} as nexus (read_only); use nexus")
        except duckdb.Error as error:
            holder = re.search(r"lock is held in (.*?\(PID \d+\))", str(error))
            if holder is None:
                raise NexusError(f"Cannot open {database}: {error}") from None
            problem = f"{holder[1]} has {database.name} open for writing"
            if notify is None:
                break
            if waited == 0:
                notify(f"Waiting: {problem}")
            time.sleep(0.2)
    raise NexusError(f"{problem}. Close it there, or open it read-only.")


@contextmanager
def open_draft(project: Project, *, uses_spare: bool) -> Iterator[Draft]:
    """A copy of the results to work on. The caller holds the writer lock and a read-only connection."""
    draft = new_draft(project)
    path = draft.path
    shutil.rmtree(path.parent, ignore_errors=True)
    path.parent.mkdir()
    if not project.database.exists():
        yield draft
        return
    if write_ahead_log(project.database).exists():
        shutil.copyfile(write_ahead_log(project.database), write_ahead_log(path))
    if uses_spare:
        take_spare(draft.spare, path)
    # Closing any descriptor of the old file drops this process's lock on it, so this one stays open.
    with (
        project.database.open("rb", buffering=0) as published,
        path.open("rb+" if path.exists() else "wb", buffering=0) as copy,
        ThreadPoolExecutor(1) as worker,
    ):
        copied = worker.submit(copy_over, published, copy)
        # Flushing now, while the models are built, leaves little to flush when publishing.
        worker.submit(os.fsync, copy.fileno())
        yield replace(draft, wait_for_copy=copied.result)
