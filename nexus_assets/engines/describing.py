"""Ask DuckDB for the columns of a table or a query."""

from duckdb import DuckDBPyConnection


def describe(db: DuckDBPyConnection, relation: str) -> dict[str, str]:
    """Each column's type, by name and in order. `relation` is a table's name or a SELECT."""
    return {column: kind for column, kind, *_ in db.execute(f"describe {relation}").fetchall()}
