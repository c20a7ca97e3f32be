"""Open DuckDB in the one way that every part of Nexus needs it."""

import duckdb

FILE_OPTIONS = "storage_version 'v1.0.0', recovery_mode no_wal_writes"
"""For a new warehouse. DuckDB 1.1 and later can open it, and a draft that crashes is thrown away, so needs no log."""


def open_duckdb(**settings: str | int | bool) -> duckdb.DuckDBPyConnection:
    """An empty database in memory. It works in UTC whatever the machine's zone, and never downloads an extension."""
    db = duckdb.connect(config={"autoinstall_known_extensions": False, **settings})
    return db.execute("set enable_progress_bar = false; set global TimeZone = 'UTC'")
