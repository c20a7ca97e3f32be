"""Read JSON and JSON Lines. Nested fields become columns named with dots, and arrays become lists."""

import json
import re
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import Any

import duckdb
from duckdb import DuckDBPyConnection

from nexus_assets.errors import NexusError
from nexus_assets.quoting import literal, literals
from nexus_assets.sources.formats.batches import (
    Batch,
    Column,
    File,
    FileOptions,
    fold,
    holds,
    key_sql,
    named_in,
    paths_sql,
)
from nexus_assets.sources.formats.limits import MAX_DOCUMENT_BYTES, MAX_ROW_BYTES
from nexus_assets.sources.scratch import in_order, new_file, new_table

MAX_DEPTH = 200
# UTF-8 with no byte-order mark, and no end-of-file mark from DOS.
_PLAIN = r"^(?:[^\x{feff}\0\x1a][^\0\x1a]*)?$"
_PLAIN_LINES = r"^(?:\{[^\0\x1a\r\n]*\}[ \t\r]*(?:\n\s*|$))+$"


def open_documents(db: DuckDBPyConnection, files: Sequence[File], options: FileOptions) -> list[Batch]:
    with in_order(db):
        table = _load(db, files, options)
        if options.root:
            table = _rows_under(db, table, files, options.root)
    numbered = f"""(
        select file_key, json, rowid - first_rowid + 1 as file_row from {table}
        inner join (select file_key, min(rowid) as first_rowid from {table} group by all) using (file_key)
    )"""
    return [replace(documents_batch(db, numbered, files, options), file_row="file_row")]


def documents_batch(db: DuckDBPyConnection, table: str, files: Sequence[File], options: FileOptions) -> Batch:
    """A batch over a relation that has the columns `file_key` and `json`."""
    structures = db.execute(f"select json_structure(json), min(file_key) from {table} group by all").fetchall()
    paths: dict[str, dict[str, bool]] = defaultdict(dict)
    for text, key in sorted(structures):
        if _is_too_deep(text):
            raise NexusError(f"a row is nested more than {MAX_DEPTH} levels deep", place=_name(files, key))
        if not isinstance(structure := json.loads(text), dict):
            raise NexusError('each row must be a JSON object, such as {"id": 1}', place=_name(files, key))
        for name, path, is_object in _fields(structure, "", "$"):
            paths[name][path] = is_object or paths[name].get(path, False)
    if not structures:
        paths.update({name: {"$.absent": False} for name in options.expected})

    wanted = {fold(name) for name in (*options.expected, *options.optional)}
    # One call extracts all the plain fields, so that each row is parsed once.
    read = [name for name in paths if not options.expected or fold(name) in wanted]
    plain = [path for name in read for path in paths[name] if "[*]" not in path] or ["$.absent"]
    fields = {path: f"fields[{number}]" for number, path in enumerate(plain, 1)}
    relation = f"(select *, json_extract_string(json, [{literals(plain)}]) as fields from {table})"
    columns = tuple(_column(name, found, fields) for name, found in paths.items())
    return Batch(tuple(files), relation, "file_key", columns, is_sparse=True, is_empty=not structures)


def _name(files: Sequence[File], key: int) -> str:
    return next(file.name for file in files if file.key == key)


def _is_too_deep(structure: str) -> bool:
    steps = (1 if bracket in "[{" else -1 for bracket in re.findall(r"[][{}]", structure))
    return any(depth > MAX_DEPTH for depth in accumulate(steps))


def _column(name: str, paths: dict[str, bool], fields: dict[str, str]) -> Column:
    """A field may be one value in some rows and an array in others."""
    values = {path: fields.get(path, f"json_extract_string(json, {literal(path)})") for path in paths}
    has_fields = any(paths.values())
    if not any("[*]" in path for path in paths):
        return Column(name, f"coalesce({', '.join(values.values())})", has_fields=has_fields)
    lists = [_array(path) for path in paths if "[*]" in path]
    lists += [
        f"if(json_type(json, {literal(path)}) not in ('ARRAY', 'NULL'), [{value}], [])"
        for path, value in values.items()
        if "[*]" not in path
    ]
    return Column(name, f"flatten([{', '.join(lists)}])", "VARCHAR[]", has_fields)


def _array(path: str) -> str:
    """An item that lacks the field gives a null, so that the fields of one array stay in step."""
    items, _, field = path.rpartition("[*]")
    return (
        f"list_transform(json_extract(json, {literal(items + '[*]')}), "
        f"lambda item: json_extract_string(item, {literal('$' + field)}))"
    )


def _fields(structure: object, name: str, path: str) -> Iterator[tuple[str, str, bool]]:
    """The dotted name and JSON path of everything in a structure, and whether it is an object."""
    if isinstance(structure, list):
        yield from _fields(structure[0] if structure else None, name, f"{path}[*]")
        return
    if name:
        yield name, path, isinstance(structure, dict)
    if isinstance(structure, dict):
        for key in filter(None, structure):
            yield from _fields(structure[key], f"{name}.{key}" if name else key, f"{path}.{_step(key)}")


def _step(key: str) -> str:
    return '"' + key.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _rows_under(db: DuckDBPyConnection, table: str, files: Sequence[File], root: str) -> str:
    path = ".".join(["$", *map(_step, root.split("."))])
    lacking = db.execute(
        f"select file_key from {table} group by all "
        f"having not bool_or(json_type(json, {literal(path)}) is not distinct from 'ARRAY') order by all"
    ).fetchone()
    if lacking:
        raise NexusError(f"no array at root: {root}", place=_name(files, lacking[0]))
    return new_table(db, f"select file_key, unnest(json_extract(json, {literal(path + '[*]')})) as json from {table}")


def _load(db: DuckDBPyConnection, files: Sequence[File], options: FileOptions) -> str:
    """A table of documents. The items of a top-level array are documents too."""
    by_layout: dict[str, dict[File, Path]] = defaultdict(dict)
    for file in files:
        layout, path = _prepare(db, file, options.encoding)
        by_layout[layout][file] = path
    table = new_table(db, "select 0 as file_key, null::json as json limit 0")
    for layout, paths in by_layout.items():
        _insert(db, table, layout, paths, MAX_ROW_BYTES)
    return table


def is_json_lines(file: File) -> bool:
    """Whether the first line is a whole document, or at least ends like one."""
    with file.open() as stream:
        first = stream.readline(MAX_ROW_BYTES)
    return first.endswith(b"\n") and first.rstrip(b"\0 \t\r\n").endswith((b"}", b"]"))


def check_size(file: File) -> None:
    """Refuse a document that is too large, without holding any of it."""
    with file.open(*_limits(file)) as stream:
        deque(iter(partial(stream.read, MAX_ROW_BYTES), b""), maxlen=0)


def _limits(file: File) -> tuple[int, int | None]:
    return MAX_DOCUMENT_BYTES, None if is_json_lines(file) else MAX_DOCUMENT_BYTES


def _prepare(db: DuckDBPyConnection, file: File, encoding: str | None) -> tuple[str, Path]:
    """DuckDB's name for the file's layout, and the path of the file or of a copy in plain UTF-8."""
    path = file.unzipped(db, *_limits(file))
    if path == file.path and path.stat().st_size > MAX_DOCUMENT_BYTES:
        check_size(file)
    # Any layout but an array can be read as unstructured, but only lines are shared out among threads.
    if path.stat().st_size > MAX_ROW_BYTES and holds(path, _PLAIN_LINES):
        return "newline_delimited", path
    if not holds(path, _PLAIN):
        (path := new_file(db)).write_bytes(file.text(encoding).rstrip("\x1a").encode())
    is_array = holds(path, r"^\s*\[")
    # DuckDB takes an array that stops between two items for a whole one.
    if is_array and not holds(path, r"\]\s*$"):
        raise NexusError("the JSON array is not closed. Is the file cut short?", place=file.name)
    return "array" if is_array else "unstructured", path


def _insert(db: DuckDBPyConnection, table: str, layout: str, paths: dict[File, Path], size: int) -> None:
    """DuckDB sets memory aside for the largest document that it may meet, so `size` grows only if it must."""
    settings = f"format = '{layout}', compression = 'none', maximum_object_size = {size}"
    reader = f"read_json_objects({paths_sql(paths.values())}, {settings})"
    try:
        db.execute(f"insert into {table} select {key_sql(paths)}, json from {reader}")
    except duckdb.InvalidInputException as error:
        if "maximum_object_size" in str(error) and size < MAX_DOCUMENT_BYTES:
            _insert(db, table, layout, paths, min(4 * size, MAX_DOCUMENT_BYTES))
            return
        file = named_in(error, paths)
        try:
            # Python's message gives the line, and DuckDB's does not.
            deque(json_values(paths[file].read_text("utf-8", "replace")), maxlen=0)
        except json.JSONDecodeError as fault:
            raise NexusError(f"malformed JSON ({fault.msg})", place=f"{file.name}, line {fault.lineno}") from None
        except RecursionError:
            raise NexusError(f"a row is nested more than {MAX_DEPTH} levels deep", place=file.name) from None
        raise NexusError("{}", place=file.name, values=[error]) from None


def json_values(text: str) -> Iterator[Any]:
    """One value, or several, as when responses are appended to a file."""
    position = 0
    while start := re.compile(r"\S").search(text, position):
        value, position = json.JSONDecoder().raw_decode(text, start.start())
        yield value
