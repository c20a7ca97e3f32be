"""Leave no trace of deleted rows in a database file."""

from pathlib import Path

from duckdb import DuckDBPyConnection

from nexus_assets.quoting import literal

_BYTES_PER_THREAD = 1 << 30


def rewrite(db: DuckDBPyConnection, database: Path, options: str) -> None:
    """Copy a detached file's contents into a fresh one, since deleted values outlive DELETE and CHECKPOINT."""
    fresh = database.with_suffix(".fresh")
    # No block is needed twice, but DuckDB would keep those of both files in memory up to its limit.
    settings = "select parse_formatted_bytes(current_setting('memory_limit')), current_setting('threads')"
    [(limit, threads)] = db.execute(settings).fetchall()
    db.execute(f"set memory_limit = '{min(limit, threads * _BYTES_PER_THREAD)} bytes'")
    # Views name their tables without a database, so the copy must be the one in use when they are made.
    db.execute(f"""
        attach {literal(str(database))} as worn (read_only);
        attach {literal(str(fresh))} as nexus ({options});
        use nexus;
        copy from database worn to nexus;
        checkpoint nexus;
        use memory;
        detach nexus;
        detach worn""")
    fresh.replace(database)
