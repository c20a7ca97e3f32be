"""Write a copy of `nexus.duckdb`, then rename it into place, so that readers never see half a run."""

import os
import re
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import duckdb
from filelock import FileLock, Timeout

from nexus_assets.config.project import Project
from nexus_assets.errors import NexusError
from nexus_assets.quoting import literal

Notify = Callable[[str], None]

_PATIENCE_SECONDS = 600


@dataclass(frozen=True)
class Draft:
    """A working copy of the warehouse."""

    path: Path
    target: Path
    wait_for_copy: Callable[[], None] = lambda: None

    def publish(self) -> None:
        with self.path.open("rb+") as file:
            os.fsync(file.fileno())
        # The draft has taken in the old file's log, which would make the new file unopenable.
        write_ahead_log(self.target).unlink(missing_ok=True)
        self.path.replace(self.target)


def write_ahead_log(database: Path) -> Path:
    return database.with_name(f"{database.name}.wal")


@contextmanager
def writer_lock(project: Project, notify: Notify) -> Iterator[None]:
    """Be the project's only run, and clear up after any that was killed."""
    project.private.mkdir(exist_ok=True)
    lock = FileLock(project.private / "writer.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        notify("Waiting for another run to finish")
        lock.acquire()
    try:
        shutil.rmtree(project.private / "draft", ignore_errors=True)
        yield
    finally:
        shutil.rmtree(project.private / "draft", ignore_errors=True)
        lock.release()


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
    db = duckdb.connect(config={"autoinstall_known_extensions": False})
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
def open_draft(project: Project) -> Iterator[Draft]:
    """A copy of the results to work on. The caller holds the writer lock and a read-only connection."""
    path = project.private / "draft" / project.database.name
    shutil.rmtree(path.parent, ignore_errors=True)
    path.parent.mkdir()
    if not project.database.exists():
        yield Draft(path, project.database)
        return
    if write_ahead_log(project.database).exists():
        shutil.copyfile(write_ahead_log(project.database), write_ahead_log(path))
    # Closing any descriptor of the old file drops this process's lock on it, so this one stays open.
    with (
        project.database.open("rb") as published,
        path.open("wb", buffering=0) as copy,
        ThreadPoolExecutor(1) as worker,
    ):
        shutil.copymode(project.database, path)
        copied = worker.submit(_copy, published, copy)
        # Flushing now, while the models are built, leaves little to flush when publishing.
        worker.submit(os.fsync, copy.fileno())
        yield Draft(path, project.database, copied.result)


def _copy(source: BinaryIO, target: BinaryIO) -> None:
    if sys.platform != "linux":
        shutil.copyfileobj(source, target)
        return
    # In the kernel, and by sharing blocks on a file system that can.
    while os.copy_file_range(source.fileno(), target.fileno(), 1 << 30):
        pass
