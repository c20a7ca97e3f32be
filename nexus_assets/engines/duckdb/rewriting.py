"""Leave no trace of deleted rows in a database file."""

from pathlib import Path

from duckdb import DuckDBPyConnection

from nexus_assets.quoting import literal


def rewrite(db: DuckDBPyConnection, database: Path, options: str) -> None:
    """Copy a detached file's contents into a fresh one, since deleted values outlive DELETE and CHECKPOINT."""
    fresh = database.with_suffix(".fresh")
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
