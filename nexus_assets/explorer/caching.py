"""Answers that read a whole table, worked out once for each build and before anyone asks."""

import time
from collections.abc import Callable, Hashable, Iterable
from pathlib import Path
from threading import Lock
from typing import Any, TypeVar

import duckdb
from duckdb import DuckDBPyConnection

from nexus_assets.api.nexus import Nexus
from nexus_assets.errors import NexusError

Answer = TypeVar("Answer")


class BuildCache:
    """The connection says which build it reads, so no answer outlives its build, whoever ran the next one."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._build: object = None
        self._answers: dict[Hashable, Any] = {}

    def get(self, db: DuckDBPyConnection, name: Hashable, read: Callable[[], Answer]) -> Answer:
        answers = self._answers_for(db)
        if name not in answers:
            answers[name] = read()
        answer: Answer = answers[name]
        return answer

    def peek(self, db: DuckDBPyConnection, name: Hashable) -> Any:
        """An answer if it is ready, and otherwise None."""
        return self._answers_for(db).get(name)

    def keep_filled(self, root: Path, fill: Callable[[Nexus, DuckDBPyConnection], Iterable[object]]) -> None:
        """Call `fill` for each new build, for ever. It yields between answers, where a newer build cuts it short."""
        filled = None
        while True:
            try:
                nexus = Nexus(root)
                published = nexus.project.database.stat().st_mtime_ns
                # A request that still reads the build before may have emptied the cache again.
                if (published, self._build) != filled:
                    with nexus.results() as db:
                        for _ in fill(nexus, db):
                            if nexus.project.database.stat().st_mtime_ns != published:
                                break
                        filled = (published, _build_of(db))
                time.sleep(0.5)
            except (NexusError, OSError, duckdb.Error):
                # A page shows the error to whoever opens it.
                time.sleep(3)

    def _answers_for(self, db: DuckDBPyConnection) -> dict[Hashable, Any]:
        build = _build_of(db)
        with self._lock:
            if build != self._build:
                self._build, self._answers = build, {}
            return self._answers


def _build_of(db: DuckDBPyConnection) -> object:
    return db.execute("select run_id, started_at from work.this_run").fetchall()
