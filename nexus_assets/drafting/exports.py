"""Sort the files given to `nexus init` into those that a connector reads and tables to draft from."""

import codecs
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from duckdb import DuckDBPyConnection

from nexus_assets.drafting.headers import read_header, words_of
from nexus_assets.drafting.samples import ADDRESS, Sample, take_sample
from nexus_assets.errors import NexusError
from nexus_assets.prose import listed
from nexus_assets.sources.connectors.gmail import MBOX_SEPARATOR
from nexus_assets.sources.connectors.streams import holds_json
from nexus_assets.sources.file_order import MONTHS, oldest_first
from nexus_assets.sources.formats.batches import File, FileOptions
from nexus_assets.sources.formats.files import format_of, open_files, read_text
from nexus_assets.sources.places.disk import find_files

_CONNECTOR_SUFFIXES = {".mbox": "gmail", ".eml": "gmail", ".ics": "google_calendar"}
# JSON is a connector's when it has every one of its marks.
_CONNECTOR_MARKS = {
    "gmail": (rb'"threadId"\s*:', rb'"(payload|raw)"\s*:'),
    "google_calendar": (rb'"kind"\s*:\s*"calendar#events?"|"iCalUID"\s*:',),
    "segment": (
        rb'"type"\s*:\s*"(identify|track|page|screen|group|alias)"',
        rb'"(userId|anonymousId|anonymous_id|messageId)"\s*:',
    ),
}
_MONTHS = "|".join([*MONTHS, "q ?[1-4]"])
# Other numbers may tell two shops or two accounts apart, whose ids must not be mixed.
_DATE = re.compile(rf"(?<!\d)(\d\d ?){{0,2}}20\d\d( ?\d\d){{0,5}}(?!\d)|(?<![a-z])({_MONTHS})(?![a-z])")
# Suffixes; a browser's `(2)`; dlt's and Airbyte's load ids; Spark's parts; partition folders.
_NOT_THE_NAME = re.compile(r"(\.[a-z]\w{1,6})?(\.gz)?$|\(\d+\)|(?<!\d)1\d{9}(\.\d|\d{3}).*|^part-\d.*|.*=.*", re.I)
_LARGE_BYTES = 1_000_000
LOADERS_OWN = re.compile(r"(^|/)(_dlt_|_airbyte_|init$)")


@dataclass(frozen=True)
class Table:
    """Rows to draft a mapping from, and where a build will find them."""

    sample: Sample
    system: str
    """The folder or database that holds it. Tables of one system are likely to be of one account."""
    location: dict[str, str] = field(default_factory=dict)
    """The keys of a mapping, other than `files`, that say where the rows are."""
    files: tuple[Path, ...] = ()
    """The files to copy into the project."""
    problem: str | None = None
    """Why it cannot be mapped as it is."""


@dataclass
class Exports:
    """What some files turned out to be."""

    tables: list[Table] = field(default_factory=list)
    by_connector: dict[str, list[Path]] = field(default_factory=lambda: defaultdict(list))
    passed_over: list[str] = field(default_factory=list)
    """A line for each file in a folder that cannot be read."""


def sort_exports(db: DuckDBPyConnection, paths: Sequence[Path]) -> Exports:
    """Files of one folder with the same columns and, but for a date or a load's id, the same name are one table."""
    exports, series = Exports(), defaultdict[object, list[Table]](list)
    found = {path.resolve(): path for given in paths for path in _files_in(given)}.values()
    places = {path: place for place, path in enumerate(found)}

    def pass_over(path: Path, error: NexusError) -> None:
        if path in paths:
            raise error
        exports.passed_over.append(f"Passed over {error}")

    # A loader leaves thousands of files, which would be slow to sample one by one.
    loads = defaultdict[object, list[Path]](list)
    for path in found:
        try:
            if connector := _connector_for(path):
                exports.by_connector[connector].append(path)
            else:
                loads[_name_and_folder(path.resolve()), _outline(db, path)].append(path)
        except NexusError as error:
            pass_over(path, error)
    for table in (table for files in loads.values() for table in _readable_tables(db, files, pass_over)):
        # A JSON file lacks the fields that are empty in all of its rows.
        columns = None if format_of(_file(table.files[0])) == "json" else frozenset(table.sample.columns)
        series[table.system, table.sample.name, table.location.get("root"), columns].append(table)
    for alike in series.values():
        while alike:
            same = [table for table in alike if table is alike[0] or have_alike_columns(table, alike[0])]
            files = sorted((path for table in same for path in table.files), key=places.__getitem__)
            exports.tables.append(_table(db, files) if len(same) > 1 else same[0])
            alike = [table for table in alike if table not in same]
    return exports


def have_alike_columns(one: Table, other: Table) -> bool:
    """Whether two tables could be exports of one, to which columns have been added."""
    mine, theirs = one.sample.columns.keys(), other.sample.columns.keys()
    return 2 * len(mine & theirs) > max(len(mine), len(theirs)) or mine <= theirs or theirs <= mine


def listed_files(paths: Sequence[Path]) -> str:
    names = [path.name for path in paths]
    return listed(names, 3 if len(names) <= 3 else 1)


def _file(path: Path) -> File:
    return File(0, str(path), path)


def _files_in(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return
    if log := next(path.rglob("_delta_log"), None):
        cause = f"it is a Delta table, which is read where it lies. Give a mapping `files: {log.parent.resolve()}`."
        raise NexusError(cause, place=str(log.parent))
    if not (names := [name for name in find_files(path, ".") if not LOADERS_OWN.search(name)]):
        raise NexusError("the folder holds no data files", place=str(path))
    yield from (path / name for name in oldest_first(names))


def _connector_for(path: Path) -> str | None:
    file = _file(path)
    if file.suffix in _CONNECTOR_SUFFIXES:
        return _CONNECTOR_SUFFIXES[file.suffix]
    start = file.start(1_000_000).removeprefix(codecs.BOM_UTF8).lstrip()
    if MBOX_SEPARATOR.match(start):
        return "gmail"
    if start.upper().startswith(b"BEGIN:VCALENDAR"):
        return "google_calendar"
    start = start.replace(b"\0", b"") if holds_json(file) else b""
    return next((name for name, marks in _CONNECTOR_MARKS.items() if all(re.search(m, start) for m in marks)), None)


def _outline(db: DuckDBPyConnection, path: Path) -> object:
    """What files with the same columns have in common. Of JSON Lines, only the first line's keys are quick to tell."""
    if (kind := format_of(file := _file(path))) == "spreadsheet":
        return path
    if kind == "json":
        return frozenset(re.findall(rb'"([^"]*)"\s*:', file.start(100_000).partition(b"\n")[0])) or path
    # A large file is not worth opening twice.
    if path.stat().st_size > _LARGE_BYTES:
        return path
    return tuple(column.name for batch in open_files(db, [file], FileOptions()) for column in batch.columns)


def _readable_tables(
    db: DuckDBPyConnection, paths: Sequence[Path], pass_over: Callable[[Path, NexusError], None]
) -> list[Table]:
    """The files as one table or, if some cannot be read, the rest as several."""
    try:
        return [_table(db, paths)]
    except NexusError as error:
        if len(paths) == 1:
            pass_over(paths[0], error)
            return []
    half = len(paths) // 2
    return _readable_tables(db, paths[:half], pass_over) + _readable_tables(db, paths[half:], pass_over)


def _table(db: DuckDBPyConnection, paths: Sequence[Path]) -> Table:
    keyed = dict(enumerate(map(str, paths)))
    roots = _arrays_of_rows(db, paths[0])
    location = {"root": roots[0]} if len(roots) == 1 else {}
    text = read_text(db, Path(), keyed, FileOptions(root=location.get("root")))
    if any(re.fullmatch(ADDRESS, name) for name in text.columns):
        raise NexusError("its first row is data. Add a row above it that names the columns.", place=str(paths[0]))
    name, folder = _name_and_folder(paths[0].resolve())
    sample = take_sample(db, text.table, text.columns, name, listed_files(paths))
    problem = f"it holds several arrays of rows. Map it with root: {' or root: '.join(roots)}"
    return Table(sample, str(folder), location, tuple(paths), problem if len(roots) > 1 else None)


def _arrays_of_rows(db: DuckDBPyConnection, path: Path) -> list[str]:
    """The outermost arrays of objects in a JSON document that only wraps them, as a page of an API's results does."""
    if format_of(file := _file(path)) != "json":
        return []
    [batch] = open_files(db, [file], FileOptions())
    [(rows,)] = db.execute(f"select count(*) from {batch.relation}").fetchall()
    own = [read_header(column.name) for column in batch.columns if "." not in column.name]
    # A lone document may well have a `name` or a `request_id` of its own.
    if any(header.field and (rows > 1 or (header.field != "name" and not header.owner)) for header in own):
        return []
    arrays = [column.name for column in batch.columns if column.is_list and column.has_fields]
    return [name for name in arrays if not name.startswith(tuple(f"{other}." for other in arrays))]


def _name_and_folder(path: Path) -> tuple[str, Path]:
    """A loader names a folder for the table, and its files for the loads."""
    for part in (path, *path.parents):
        if words := words_of(_DATE.sub(" ", " ".join(words_of(_NOT_THE_NAME.sub("", part.name))))):
            return " ".join(words), part.parent
    return "", path.parent
