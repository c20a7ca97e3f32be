"""Working tables, in the in-memory database `scratch` that the reader of a feed empties afterwards."""

import re
from collections.abc import Container
from uuid import uuid4

from duckdb import DuckDBPyConnection


def new_table(db: DuckDBPyConnection, select: str) -> str:
    """Stores a query's rows and gives the table's name."""
    table = f"scratch.read_{uuid4().hex}"
    db.execute("attach if not exists ':memory:' as scratch")
    db.execute(f"create table {table} as {select}")
    return table


def tables_in(select: str) -> list[str]:
    """The tables from `new_table` that a query reads, without their database."""
    return re.findall(r"read_[0-9a-f]{32}", select)


def drop_tables(db: DuckDBPyConnection, keep: Container[str] = ()) -> None:
    """Frees the tables that `new_table` made."""
    made = "select table_name from duckdb_tables() where database_name = 'scratch' and starts_with(table_name, 'read_')"
    for (name,) in db.execute(made).fetchall():
        if name not in keep:
            db.execute(f"drop table scratch.{name}")


def add_column(db: DuckDBPyConnection, table: str, kind: str, expression: str) -> str:
    """Computes an expression once for each row and gives the new column's name."""
    column = f"derived_{uuid4().hex}"
    db.execute(f"alter table {table} add column {column} {kind}")
    # Changing a column's type fills it much faster than an update, but binds columns in lambdas wrongly.
    if "lambda" in expression:
        db.execute(f"update {table} set {column} = {expression}")
    else:
        db.execute(f"alter table {table} alter {column} type {kind} using ({expression})")
    return column


def union(selects: list[str]) -> str:
    """One query with the rows of them all."""
    return " union all ".join(f"({select})" for select in selects)
