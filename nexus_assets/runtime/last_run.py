"""Read what the last run left behind about itself."""

from duckdb import DuckDBPyConnection

from nexus_assets.compiler.plan import LastRun
from nexus_assets.engines.access import format_version
from nexus_assets.engines.formats import FORMAT_VERSION


def read_last_run(db: DuckDBPyConnection) -> LastRun:
    [(run_id, started_at)] = db.execute("select run_id, started_at from work.this_run").fetchall()
    inputs = db.execute("select feed, path, input_key, fingerprint from work.inputs").fetchall()
    waiting = db.execute("select distinct entity_type from work.pending_identifiers").fetchall()
    clocks = "select least(next_event_at, next_change_at) from work.scoring_clock, work.state_clock"
    [(stale_at,)] = db.execute(clocks).fetchall()
    return LastRun(
        run_id=run_id,
        started_at=started_at,
        has_old_format=format_version(db) < FORMAT_VERSION,
        fingerprints=dict(db.execute("select name, fingerprint from work.fingerprints").fetchall()),
        inputs={(feed, path): (key, fingerprint) for feed, path, key, fingerprint in inputs},
        waiting_types=frozenset(name for (name,) in waiting),
        stale_at=stale_at,
    )
