"""The default engine: DuckDB, on a draft of `nexus.duckdb`."""
