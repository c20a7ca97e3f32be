"""Working tables and files, which the reader of a feed drops afterwards."""

import re
import shutil
from collections.abc import Container, Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from duckdb import DuckDBPyConnection


def new_table(db: DuckDBPyConnection, select: str) -> str:
    """Stores a query's rows and gives the table's name."""
    table = f"scratch.read_{uuid4().hex}"
    db.execute("attach if not exists ':memory:' as scratch")
    db.execute(f"create table {table} as {select}")
    return table


@contextmanager
def in_order(db: DuckDBPyConnection) -> Iterator[None]:
    """Meanwhile, tables get their rows in the order in which they are read, so that `rowid` counts them."""
    [(before,)] = db.execute("select current_setting('preserve_insertion_order')").fetchall()
    db.execute("set preserve_insertion_order = true")
    try:
        yield
    finally:
        db.execute(f"set preserve_insertion_order = {before}")


def new_file(db: DuckDBPyConnection) -> Path:
    """An empty file that only its owner can read. It lies where DuckDB spills, which each build clears."""
    path = _spill_folder(db) / f"read_{uuid4().hex}"
    path.parent.mkdir(mode=0o700, exist_ok=True)
    path.touch(mode=0o600)
    return path


def fetched_file(db: DuckDBPyConnection, version: str, name: str) -> Path:
    """The path for a copy of something that is not on disk. Every feed that reads that version shares the copy."""
    folder = _spill_folder(db) / f"fetched_{version}"
    folder.parent.mkdir(mode=0o700, exist_ok=True)
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder / name


def _spill_folder(db: DuckDBPyConnection) -> Path:
    return Path(db.execute("select current_setting('temp_directory')").fetchall()[0][0])


def tables_in(select: str) -> list[str]:
    """The names of the working tables and files that a query reads."""
    return re.findall(r"read_[0-9a-f]{32}", select)


def drop_tables(db: DuckDBPyConnection, keep: Container[str] | None = None) -> None:
    """Frees the working tables and files. Between feeds, `keep` names those still read, and fetched copies stay."""
    if keep is None:
        keep = ()
        for folder in _spill_folder(db).glob("fetched_*"):
            shutil.rmtree(folder)
    made = "select table_name from duckdb_tables() where database_name = 'scratch' and starts_with(table_name, 'read_')"
    for (name,) in db.execute(made).fetchall():
        if name not in keep:
            db.execute(f"drop table scratch.{name}")
    for path in _spill_folder(db).glob("read_*"):
        if path.name not in keep:
            path.unlink()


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
