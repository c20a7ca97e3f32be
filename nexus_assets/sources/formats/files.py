"""Open data files of any supported format."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection

from nexus_assets.errors import NexusError
from nexus_assets.quoting import quote
from nexus_assets.sources.formats.batches import Batch, Column, File, FileOptions, files_at
from nexus_assets.sources.formats.delimited import open_delimited
from nexus_assets.sources.formats.documents import open_documents
from nexus_assets.sources.formats.json_columns import with_json_fields
from nexus_assets.sources.formats.limits import check_columns
from nexus_assets.sources.formats.parquet import open_parquet
from nexus_assets.sources.formats.workbooks import open_workbooks
from nexus_assets.sources.mapping.values import text_sql
from nexus_assets.sources.scratch import new_table

_READERS = {
    "json": open_documents,
    "parquet": open_parquet,
    "spreadsheet": open_workbooks,
    "delimited": open_delimited,
}
_SUFFIXES = {
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), "json"),
    **dict.fromkeys((".parquet", ".pq"), "parquet"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), "spreadsheet"),
    **dict.fromkeys((".csv", ".tsv", ".tab", ".psv"), "delimited"),
}
_SIGNATURES = {b"PAR1": "parquet", b"PK\x03\x04": "spreadsheet", b"{": "json"}
# How files of other kinds start, and what to do with them.
_OTHER_KINDS = {
    rb"SQLite format 3\0": "a SQLite database. Name it by a URL: sqlite:///PATH.",
    rb"(?s:.{8})DUCK[^ -~]": "a DuckDB database. Name it by a URL: duckdb:///PATH.",
    rb"%PDF-": "a PDF. Export the data as CSV.",
    rb"\x89PNG|\xff\xd8\xff": "an image.",
    rb"Obj\x01|ORC[^ -~]|ARROW1": "an Avro, ORC or Arrow file. Convert it to Parquet.",
    rb"\x28\xb5\x2f\xfd|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!": "compressed, and not with gzip. Unpack it.",
    rb"(?i)(\xef\xbb\xbf)?\s*<(\?xml|!doctype|html|table)": "XML or a web page. Save it as CSV or .xlsx.",
    rb"(?i)(\xef\xbb\xbf)?BEGIN:VCARD": "a vCard file. Export the contacts as CSV.",
}


@dataclass(frozen=True)
class Staged:
    """Rows that were read into a scratch table."""

    table: str
    skipped: tuple[tuple[int, int, str], ...]
    """As in `Batch`."""


@dataclass(frozen=True)
class TextTable:
    """A scratch table with `_input_key` and the files' columns, as trimmed text that is null when empty."""

    table: str
    columns: dict[str, str]
    """`VARCHAR` by name, or `VARCHAR[]` for arrays. A repeated header is `Name`, `Name#2` and so on."""


def format_of(file: File) -> str:
    """`json`, `parquet`, `spreadsheet` or `delimited`: by the extension or, if that says nothing, the first bytes."""
    start = file.start(64)
    for signature, kind in _OTHER_KINDS.items():
        if re.match(signature, start):
            raise NexusError(f"it is {kind}", place=file.name)
    if file.suffix == ".zip":
        raise NexusError("it is a zip archive. Unpack it.", place=file.name)
    by_start = (name for signature, name in _SIGNATURES.items() if start.startswith(signature))
    return format_by_name(file) or next(by_start, "delimited")


def format_by_name(file: File) -> str | None:
    """What the extension says, if anything. It does not open the file."""
    return _SUFFIXES.get(file.suffix)


def open_files(db: DuckDBPyConnection, files: Sequence[File], options: FileOptions) -> list[Batch]:
    """The files as relations, in batches that share their columns."""
    by_format: dict[str, list[File]] = defaultdict(list)
    for file in files:
        by_format[format_of(file)].append(file)
    batches = [batch for name, alike in by_format.items() for batch in _READERS[name](db, alike, options)]
    return [with_json_fields(db, batch, options) if batch.files[0].is_table else batch for batch in batches]


def stage(db: DuckDBPyConnection, batches: Sequence[Batch], select: Callable[[Batch], str]) -> Staged:
    """Runs a query over each batch and gathers the rows in one table."""
    table = ""
    for batch in batches:
        try:
            if table:
                db.execute(f"insert into {table} {select(batch)}")
            else:
                table = new_table(db, select(batch))
        except (duckdb.OutOfMemoryException, duckdb.InterruptException):
            raise
        except duckdb.Error as error:
            others = " or a file like it" if len(batch.files) > 1 else ""
            raise NexusError("{}", place=batch.files[0].name + others, values=[cause_of(error)]) from None
    return Staged(table, tuple(remark for batch in batches for remark in batch.skipped))


def read_text(
    db: DuckDBPyConnection, root: Path, paths: Mapping[int, str], options: FileOptions | None = None
) -> TextTable:
    """Every column of some files, whose paths are given by key and relative to `root`."""
    return stage_text(db, open_files(db, files_at(root, paths), options or FileOptions()))


def stage_text(db: DuckDBPyConnection, batches: Sequence[Batch]) -> TextTable:
    """Every column of some batches."""
    names: dict[str, str] = {}
    lists: set[str] = set()
    for batch in batches:
        check_columns(len(batch.columns), batch.files[0].name)
        for name, column in _named(batch).items():
            names.setdefault(name.lower(), name)
            lists.update([name.lower()] if column.is_list else [])

    def select(batch: Batch) -> str:
        own = {name.lower(): column for name, column in _named(batch).items()}
        cells = [f"{batch.key} as _input_key"]
        for folded, name in names.items():
            column = own.get(folded, Column(name, "null::varchar"))
            value = column.sql if column.is_list else text_sql(column.text)
            is_lone = folded in lists and not column.is_list
            cells.append(f"{f'[{value}]' if is_lone else value} as {quote(name)}")
        return f"select {', '.join(cells)} from {batch.relation}"

    kinds = {name: "VARCHAR[]" if folded in lists else "VARCHAR" for folded, name in names.items()}
    return TextTable(stage(db, batches, select).table, kinds)


def cause_of(error: duckdb.Error) -> str:
    """DuckDB's message without the generated SQL that it quotes."""
    return " ".join(str(error).split("\n\nLINE")[0].split())


def _named(batch: Batch) -> dict[str, Column]:
    seen: Counter[str] = Counter()
    named = {}
    for column in (each for each in batch.columns if not each.has_fields):
        seen[column.name.lower()] += 1
        count = seen[column.name.lower()]
        named[column.name if count == 1 else f"{column.name}#{count}"] = column
    return named
