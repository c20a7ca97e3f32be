"""What the last run left behind about itself."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime

from duckdb import DuckDBPyConnection

from nexus_assets.engines.access import format_version
from nexus_assets.engines.formats import FORMAT_VERSION


@dataclass(frozen=True)
class Manifest:
    """The defaults describe a project that was never built."""

    version: int = FORMAT_VERSION
    run_id: int = 0
    started_at: datetime | None = None
    fingerprints: Mapping[str, str] = field(default_factory=dict)
    """Of each stored model, and of the `#code`, `#rules` and `#overrides` that the run went by."""
    inputs: Mapping[tuple[str, str], tuple[int, str | None]] = field(default_factory=dict)
    """Each input's key and fingerprint, by feed and path."""
    pending_types: frozenset[str] = frozenset()
    """The entity types with changes that were read but not taken in."""
    stale_at: datetime | None = None
    """When the passing of time alone will change a score or a state."""


def read_manifest(db: DuckDBPyConnection) -> Manifest:
    version = format_version(db)
    [(run_id, started_at)] = db.execute("select run_id, started_at from work.this_run").fetchall()
    inputs = db.execute("select feed, path, input_key, fingerprint from work.inputs").fetchall()
    pending = db.execute("select distinct entity_type from work.pending_identifiers").fetchall()
    clocks = "select least(next_event_at, next_change_at) from work.scoring_clock, work.state_clock"
    [(stale_at,)] = db.execute(clocks).fetchall()
    return Manifest(
        version=version,
        run_id=run_id,
        started_at=started_at,
        fingerprints=dict(db.execute("select name, fingerprint from work.fingerprints").fetchall()),
        inputs={(feed, path): (key, fingerprint) for feed, path, key, fingerprint in inputs},
        pending_types=frozenset(name for (name,) in pending),
        stale_at=stale_at,
    )
