"""Read Parquet files and other typed tables. The fields of a struct become columns named with dots."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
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
    path_list,
    paths_sql,
    typed_text,
)
from nexus_assets.sources.scratch import new_table


@dataclass(frozen=True)
class Range:
    """What the footers of a batch's files say about a column."""

    least: str
    greatest: str
    has_nulls: bool


def open_parquet(db: DuckDBPyConnection, files: Sequence[File], _: FileOptions) -> list[Batch]:
    """One batch for each distinct schema, since merging schemas would turn ids into floats."""
    zipped = [file for file in files if _is_zipped(file)]
    batches = [_unzipped(db, file) for file in zipped]
    plain = {str(file.path): file for file in files if file not in zipped}
    if not plain:
        return batches
    schemas = _about_files(
        db,
        list(plain.values()),
        "select file_name, list((name, duckdb_type, num_children) order by column_id)::varchar "
        "from parquet_schema({}) group by file_name order by file_name",
    )
    by_schema: dict[str, list[File]] = defaultdict(list)
    for path, schema in schemas:
        by_schema[schema].append(plain[path])
    for alike in by_schema.values():
        relation = f"read_parquet({paths_sql(file.path for file in alike)})"
        batches.append(typed_batch(db, alike, relation, key_sql(alike)))
    return batches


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
    if not batch.relation.startswith("read_parquet("):
        return {}
    rows = _about_files(
        db,
        batch.files,
        "select path_in_schema, min(stats_min_value), max(stats_max_value), "
        "bool_or(stats_null_count is distinct from 0) from parquet_metadata({}) group by path_in_schema "
        "having bool_and(stats_min_value is not null and stats_max_value is not null)",
    )
    return {name: Range(*facts) for name, *facts in rows}


def _about_files(db: DuckDBPyConnection, files: Sequence[File], query: str) -> list[tuple[Any, ...]]:
    try:
        return db.execute(query.format(path_list(file.path for file in files))).fetchall()
    except duckdb.Error as error:
        for file in files if len(files) > 1 else ():
            _about_files(db, [file], query)
        cause = str(error).splitlines()[0]
        raise NexusError(f"{files[0].name}: not readable as Parquet. Is it cut short? {cause}") from None


def _flatten(name: str, sql: str, kind: Any) -> Iterator[Column]:
    if kind.id == "struct":
        yield Column(name, f"to_json({sql})", "JSON", has_fields=True)
        for field, inner in kind.children:
            yield from _flatten(f"{name}.{field}", f"struct_extract({sql}, {literal(field)})", inner)
    elif kind.id in ("list", "array"):
        for column in _flatten(name, "item", kind.children[0][1]):
            text = column.sql if column.is_list else f"[{typed_text(column.sql, column.type)}]"
            yield replace(column, sql=f"flatten(list_transform({sql}, lambda item: {text}))", type="VARCHAR[]")
    elif kind.id == "map":
        yield Column(name, f"to_json({sql})", "JSON")
    else:
        yield Column(name, sql, str(kind))


def _is_zipped(file: File) -> bool:
    """Many a `.parquet.gz` is plain Parquet with gzip inside."""
    if file.path.suffix.lower() != ".gz":
        return False
    with file.path.open("rb") as stream:
        return stream.read(4) != b"PAR1"


def _unzipped(db: DuckDBPyConnection, file: File) -> Batch:
    with TemporaryDirectory(prefix="nexus-") as folder, file.open() as stream:
        copy = replace(file, path=Path(folder, "file.parquet"))
        copy.path.write_bytes(stream.read())
        table = new_table(db, f"from {open_parquet(db, [copy], FileOptions())[0].relation}")
    return typed_batch(db, [file], table, str(file.key))
