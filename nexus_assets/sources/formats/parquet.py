"""Read Parquet files and other typed tables. The fields of a struct become columns named with dots."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import duckdb
from duckdb import DuckDBPyConnection

from nexus_assets.errors import NexusError
from nexus_assets.quoting import literal, quote
from nexus_assets.sources.formats.batches import (
    Batch,
    Column,
    File,
    FileOptions,
    key_sql,
    named_in,
    path_list,
    paths_sql,
)


@dataclass(frozen=True)
class Range:
    """What the footers of a batch's files say about a column."""

    least: str
    greatest: str
    has_nulls: bool


def open_parquet(db: DuckDBPyConnection, files: Sequence[File], _: FileOptions) -> list[Batch]:
    """One batch for each distinct schema, since merging schemas would turn ids into floats."""
    paths = {file: file.unzipped(db) for file in files}
    schemas = _schemas(db, paths)
    by_schema: dict[str, list[File]] = defaultdict(list)
    for file, path in paths.items():
        by_schema[schemas[str(path)]].append(file)
    return [batch for alike in by_schema.values() for batch in _batches(db, alike, paths)]


def _batches(db: DuckDBPyConnection, alike: Sequence[File], paths: dict[File, Path]) -> list[Batch]:
    """A file's own `file_index` or `file_row_number` column hides the one that DuckDB's reader gives."""
    own = tuple(paths[file] for file in alike)
    batch = typed_batch(db, alike, f"read_parquet({paths_sql(own)})", key_sql(alike))
    if len(alike) > 1 and batch.find("file_index"):
        return [batch for file in alike for batch in _batches(db, [file], paths)]
    # A table's rows have no order.
    is_numbered = not (alike[0].is_table or batch.find("file_row_number"))
    return [replace(batch, parquet_paths=own, file_row="file_row_number + 1" if is_numbered else batch.file_row)]


def typed_batch(db: DuckDBPyConnection, files: Sequence[File], relation: str, key: str) -> Batch:
    """A batch over any relation."""
    described = db.sql(f"select * from {relation}")
    columns = (
        column
        for name, kind in zip(described.columns, described.types, strict=True)
        for column in _flatten(name.strip(), quote(name), kind)
    )
    return Batch(tuple(files), relation, key, tuple(columns), is_typed=True)


def column_ranges(db: DuckDBPyConnection, batch: Batch) -> dict[str, Range]:
    """By column name, for the columns that have statistics throughout. It reads no rows."""
    if not batch.parquet_paths:
        return {}
    rows = db.execute(f"""
        select path_in_schema, min(stats_min_value), max(stats_max_value), bool_or(stats_null_count is distinct from 0)
        from parquet_metadata({path_list(batch.parquet_paths)}) group by path_in_schema
        having bool_and(stats_min_value is not null and stats_max_value is not null)""").fetchall()
    return {name: Range(*facts) for name, *facts in rows}


def _schemas(db: DuckDBPyConnection, paths: dict[File, Path]) -> dict[str, str]:
    """Each file's schema, by its path."""
    try:
        return dict(
            db.execute(f"""
                select file_name, list((name, duckdb_type, num_children) order by column_id)::varchar
                from parquet_schema({path_list(paths.values())}) group by file_name""").fetchall()
        )
    except duckdb.Error as error:
        cause, message = "not readable as Parquet. Is it cut short? {}", str(error).splitlines()[0]
        raise NexusError(cause, place=named_in(error, paths).name, values=[message]) from None


def _flatten(name: str, sql: str, kind: Any) -> Iterator[Column]:
    if kind.id == "struct":
        yield Column(name, f"to_json({sql})", "JSON", has_fields=True)
        for field, inner in kind.children:
            yield from _flatten(f"{name}.{field}", f"struct_extract({sql}, {literal(field)})", inner)
    elif kind.id in ("list", "array"):
        for column in _flatten(name, "item", kind.children[0][1]):
            text = column.sql if column.is_list else f"[{column.text}]"
            yield replace(column, sql=f"flatten(list_transform({sql}, lambda item: {text}))", type="VARCHAR[]")
    elif kind.id == "map":
        yield Column(name, f"to_json({sql})", "JSON")
    else:
        yield Column(name, sql, str(kind))
