"""Read JSON and JSON Lines. Nested fields become columns named with dots, and arrays become lists."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
from duckdb import DuckDBPyConnection

from nexus_assets.errors import NexusError
from nexus_assets.quoting import literal, literals
from nexus_assets.sources.formats.batches import (
    MAX_ROW_BYTES,
    Batch,
    Column,
    File,
    FileOptions,
    fold,
    key_sql,
    paths_sql,
)
from nexus_assets.sources.scratch import new_table

MAX_DOCUMENT_BYTES = 1_000_000_000
MAX_DEPTH = 200


def open_documents(db: DuckDBPyConnection, files: Sequence[File], options: FileOptions) -> list[Batch]:
    table = _load(db, files, options)
    if options.root:
        table = _rows_under(db, table, files, options.root)
    structures = db.execute(f"select json_structure(json), min(file_key) from {table} group by all").fetchall()
    paths: dict[str, dict[str, bool]] = defaultdict(dict)
    for text, key in sorted(structures):
        if _is_too_deep(text):
            raise NexusError(f"{_name(files, key)}: a row is nested more than {MAX_DEPTH} levels deep")
        if not isinstance(structure := json.loads(text), dict):
            raise NexusError(f'{_name(files, key)}: each row must be a JSON object, such as {{"id": 1}}')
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
    return [Batch(tuple(files), relation, "file_key", columns, is_sparse=True, is_empty=not structures)]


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
        raise NexusError(f"{_name(files, lacking[0])}: no array at root: {root}")
    return new_table(db, f"select file_key, unnest(json_extract(json, {literal(path + '[*]')})) as json from {table}")


def _load(db: DuckDBPyConnection, files: Sequence[File], options: FileOptions) -> str:
    """A table of documents. The items of a top-level array are documents too."""
    for file in files:
        head, tail = (end.strip(b"\xef\xbb\xbf\xff\xfe\0\x1a \t\r\n") for end in file.ends(4096))
        # DuckDB takes an array that stops between two items for a whole one.
        if head.startswith(b"[") and tail and not tail.endswith(b"]"):
            raise NexusError(f"{file.name}: the JSON array is not closed. Is the file cut short?")
    try:
        return new_table(db, _select(key_sql(files), [file.path for file in files], "auto", MAX_ROW_BYTES))
    except (duckdb.InvalidInputException, duckdb.IOException):
        table = new_table(db, "select 0 as file_key, null::json as json limit 0")
    for file in files:
        _load_slowly(db, table, file, options)
    return table


def _load_slowly(db: DuckDBPyConnection, table: str, file: File, options: FileOptions) -> None:
    """For other encodings and very large documents, and to name the file that is malformed."""
    content = file.text(options.encoding).rstrip("\x1a").encode()
    layout = "array" if content.lstrip().startswith(b"[") else "unstructured"
    with TemporaryDirectory(prefix="nexus-") as folder:
        path = Path(folder, "file.json")
        path.write_bytes(content)
        try:
            size = min(len(content) + 1024, MAX_DOCUMENT_BYTES)
            db.execute(f"insert into {table} {_select(str(file.key), [path], layout, size)}")
        except duckdb.InvalidInputException as error:
            raise NexusError(f"{file.name}{_fault(content.decode()) or f': {error}'}") from None


def _fault(text: str) -> str | None:
    """Where and how some JSON is malformed. DuckDB's own message does not give the line."""
    position = 0
    try:
        while start := re.compile(r"\S").search(text, position):
            _, position = json.JSONDecoder().raw_decode(text, start.start())
    except json.JSONDecodeError as error:
        return f", line {error.lineno}: malformed JSON ({error.msg})"
    return None


def _select(key: str, paths: list[Path], layout: str, size: int) -> str:
    reader = f"read_json_objects({paths_sql(paths)}, format = '{layout}', maximum_object_size = {size})"
    return f"select {key} as file_key, json from {reader}"
