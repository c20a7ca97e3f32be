"""The ledger: an entry for each run, from which Dagster, `nexus status` and the explorer all report.

A published run's entry is in the warehouse. A run that published nothing leaves its entry in a file beside it, until
a later run succeeds. Entries hold counts, names and places, and never a value from the data.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Literal

from duckdb import CatalogException, DuckDBPyConnection
from pydantic import TypeAdapter, ValidationError

from nexus_assets.compiler.config_tables import select_rows
from nexus_assets.config.project import Project
from nexus_assets.engines.protocol import Engine
from nexus_assets.identity.saving import save_whole
from nexus_assets.runtime.asset_states import AssetState
from nexus_assets.runtime.changes import Changes, Hold, hold_lines
from nexus_assets.sources.privacy import audience

_TABLE = "work.ledger"


@dataclass(frozen=True)
class Entry:
    run_id: int
    started_at: datetime
    outcome: Literal["published", "failed", "held"]
    reasons: tuple[str, ...] = ()
    """What had changed since the run before."""
    inputs_read: int = 0
    inputs_removed: int = 0
    resolved_types: frozenset[str] = frozenset()
    """The entity types that had changes to resolve."""
    waiting_types: frozenset[str] = frozenset()
    """Those whose changes were read, and wait for a run that takes them in."""
    changes: Changes = field(default_factory=Changes)
    """How the run changed the results or, if it was held, how it would have."""
    holds: tuple[Hold, ...] = ()
    """The limits that it went past. If it was published, they were accepted."""
    error: str = ""
    """For a run that published nothing, the place and the cause."""
    assets: Mapping[str, AssetState] = field(default_factory=dict)
    """Every source and result table of a published run. For a failed one, the table that failed a check, if one did."""

    def hold_lines(self) -> list[str]:
        return [f"Accepted {line}" if self.outcome == "published" else line for line in hold_lines(self.holds)]

    def change_lines(self) -> list[str]:
        """What a published run changed. All that the first one holds is new, so it has nothing to add."""
        if self.run_id == 1:
            return []
        return ["Changes:", *(f"  {line}" for line in self.changes.lines()), *self.hold_lines()]


def published_entry(db: DuckDBPyConnection) -> Entry | None:
    """The entry of the run whose results these are. None if a Nexus without a ledger built them."""
    with suppress(CatalogException):
        for (text,) in db.execute(f"select entry from {_TABLE} order by run_id desc limit 1").fetchall():
            return TypeAdapter(Entry).validate_json(text)
    return None


def unpublished_entry(project: Project) -> Entry | None:
    """The entry of the latest run, if it published nothing and no run has succeeded since."""
    with suppress(FileNotFoundError, ValidationError):
        return TypeAdapter(Entry).validate_json(_file(project).read_bytes())
    return None


def record_published(engine: Engine, entry: Entry) -> None:
    """Add an entry to a draft."""
    row = (entry.run_id, TypeAdapter(Entry).dump_json(entry).decode())
    select = select_rows({"run_id": "integer", "entry": "varchar"}, [row])
    if engine.columns(_TABLE):
        engine.replace_rows(_TABLE, "false", select)
    else:
        engine.create_table(_TABLE, select)


def record_unpublished(project: Project, entry: Entry | None) -> None:
    """Keep an entry beside the warehouse; None takes away the one that is there. The caller holds the writer lock."""
    if entry is None:
        _file(project).unlink(missing_ok=True)
    else:
        save_whole(_file(project), TypeAdapter(Entry).dump_json(entry), audience(project))


def mark_built(project: Project) -> None:
    """Leave a trace that outlasts the warehouse. The caller holds the writer lock."""
    (project.private / "built").touch()


def was_built(project: Project) -> bool:
    """Whether the project has had results, even if they have been deleted since."""
    return (project.private / "built").exists() or project.suppressions.exists()


def _file(project: Project) -> Path:
    return project.private / "unpublished_run.json"
