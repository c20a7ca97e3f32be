"""Open files as the readers of every format present them, and how their columns are found by name."""

import glob
import gzip
import io
import mmap
import re
import shutil
import unicodedata
import zlib
from array import array
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from duckdb import DuckDBPyConnection

from nexus_assets.errors import NexusError, suggestion
from nexus_assets.quoting import Scalar, literal, literals
from nexus_assets.sources.formats.encodings import encoding_of
from nexus_assets.sources.formats.limits import Limited
from nexus_assets.sources.scratch import new_file

_GZIP = b"\x1f\x8b"


@dataclass(frozen=True)
class File:
    """A file to read."""

    key: int
    name: str
    """How messages name it."""
    path: Path
    is_table: bool = False
    """It is a Parquet copy of a database's or a lake's table."""
    decoded_as: set[str] = field(default_factory=set, compare=False)
    """The encoding, other than UTF-8, that its text has been read in."""

    @property
    def suffix(self) -> str:
        return Path(self.path.name.lower().removesuffix(".gz")).suffix

    @contextmanager
    def open(self, max_line: int | None = None, max_size: int | None = None) -> Iterator[io.BufferedReader]:
        """Its bytes, unzipped, up to some limits."""
        try:
            with self.path.open("rb") as raw:
                stream = gzip.GzipFile(fileobj=raw) if raw.peek(2).startswith(_GZIP) else raw
                yield io.BufferedReader(Limited(stream, self.name, max_line, max_size), 1 << 16)
        except (OSError, EOFError, zlib.error) as error:
            raise NexusError("{}", place=self.name, values=[getattr(error, "strerror", None) or error]) from None

    def unzipped(self, db: DuckDBPyConnection, max_line: int | None = None, max_size: int | None = None) -> Path:
        """Its own path or, if it is gzipped, that of a working copy, which is refused past the limits."""
        with self.open(max_line, max_size) as stream, self.path.open("rb") as raw:
            if raw.read(2) != _GZIP:
                return self.path
            with (path := new_file(db)).open("wb") as copy:
                shutil.copyfileobj(stream, copy)
        return path

    def start(self, size: int) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    @contextmanager
    def lines(self, encoding: str | None, max_line: int | None = None) -> Iterator[io.TextIOWrapper]:
        """Its text as a stream, with its line ends as they are."""
        with self.open(max_line) as stream:
            chosen = encoding_of(self.name, stream, encoding)
        with self.open(max_line) as stream, self.decoding(chosen):
            yield io.TextIOWrapper(stream, chosen, newline="")

    def text(self, encoding: str | None) -> str:
        with self.lines(encoding) as lines:
            return lines.read()

    @contextmanager
    def decoding(self, encoding: str) -> Iterator[None]:
        """Remember an encoding, and name the file if it turns out not to be in it."""
        if not encoding.lower().startswith(("utf-8", "ascii")):
            self.decoded_as.add(encoding)
        try:
            yield
        except UnicodeError:
            cause = f"not text in {encoding}. Save it as UTF-8, or set the source's encoding."
            raise NexusError(cause, place=self.name) from None


@dataclass(frozen=True)
class FileOptions:
    """What the caller knows about the files."""

    expected: tuple[str, ...] = ()
    """Columns that should be there. They tell the header from title rows, and the sheet from others."""
    optional: tuple[str, ...] = ()
    """Other columns that will be read. With no `expected`, any may be."""
    sheet: str | None = None
    root: str | None = None
    encoding: str | None = None


@dataclass(frozen=True)
class Column:
    """A column of a batch."""

    name: str
    sql: str
    type: str = "VARCHAR"
    """A DuckDB type."""
    has_fields: bool = False
    """It is a nested object as a whole, whose fields are columns too."""

    @property
    def is_list(self) -> bool:
        return self.type == "VARCHAR[]"

    @property
    def text(self) -> str:
        """An expression for the value as text, the way a CSV export would spell it."""
        if self.is_list:
            return f"array_to_string({self.sql}, ', ')"
        if self.type.startswith(("DOUBLE", "FLOAT", "DECIMAL")):
            # The id 42 stays `42` in a column of floats.
            whole = f"if({self.sql} = trunc({self.sql}), try_cast({self.sql} as hugeint), null)"
            return f"coalesce(cast({whole} as varchar), nullif(cast({self.sql} as varchar), 'nan'))"
        return self.sql if self.type == "VARCHAR" else f"cast({self.sql} as varchar)"


@dataclass(frozen=True)
class Batch:
    """Files with the same columns, which one query reads."""

    files: tuple[File, ...]
    relation: str
    """What to write after `from`."""
    key: str
    """An expression for the key of a row's file."""
    columns: tuple[Column, ...]
    is_sparse: bool = False
    """As in JSON, a column is there only if some row has a value for it."""
    is_empty: bool = False
    """It has no rows to tell its columns by, so it claims the expected ones."""
    is_typed: bool = False
    """Scanning it is cheap, and its columns have types of their own."""
    file_row: str = "null::bigint"
    """An expression for a row's number in its file: as a spreadsheet would show it, or else counted from 1."""
    skipped: tuple[tuple[int, int, str], ...] = ()
    """Totals and notes that were left out, each with its file's key and its row."""
    parquet_paths: tuple[Path, ...] = ()
    """The files behind `relation`, if they are Parquet."""

    def find(self, name: str) -> list[Column]:
        """The columns with a header, whatever its case and spacing. `Name#2` is the second one of `Name`."""
        alike = [column for column in self.columns if fold(column.name) == fold(name)]
        exact = [column for column in alike if column.name == name]
        if alike and self.is_sparse:
            first, *others = exact + [column for column in alike if column not in exact]
            spellings = [first.sql, *(column.sql for column in others if column.type == first.type)]
            return [Column(first.name, f"coalesce({', '.join(spellings)})", first.type)]
        if not alike and (numbered := re.fullmatch(r"(.+)#([1-9]\d*)", name)):
            spelled_anyhow = [column for column in self.columns if fold(column.name) == fold(numbered[1])]
            position = int(numbered[2]) - 1
            return (self.find(numbered[1])[position:] or spelled_anyhow[position:])[:1]
        return exact or alike

    def find_one(self, name: str) -> Column | None:
        found = self.find(name)
        if len(found) > 1:
            raise NexusError(
                f"{len(found)} columns are headed {name!r}. Choose one, such as "
                f"'{name}#1' or '{name}#2', or use each: if every one is a different entity.",
                place=self.files[0].name,
            )
        return found[0] if found else None

    def lacks(self, name: str) -> NexusError:
        """The error for a column that is not there."""
        names = [column.name for column in self.columns]
        # Headers count as values: a file that lacks its header has data in their place.
        hint = suggestion(name, names) or f" It has: {', '.join(names[:40])}."
        nested = [each for each in self.columns if each.is_list and fold(each.name).endswith("." + fold(name))]
        if nested:
            array = nested[0].name.rsplit(".", name.count(".") + 1)[0]
            hint = f" If the rows are in an array, set root: {array}"
        return NexusError(f"no column {name!r}.{{}}", place=self.files[0].name, values=[hint])


def holds(path: Path, pattern: str) -> bool:
    """Whether an RE2 pattern is found in a file, read as UTF-8. It is several times as fast as parsing the file."""
    import pyarrow as pa
    import pyarrow.compute as pc

    with path.open("rb") as file:
        content = pa.py_buffer(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if path.stat().st_size else b"")
    offsets = pa.py_buffer(array("q", [0, content.size]))
    return bool(pc.match_substring_regex(pa.LargeStringArray.from_buffers(1, offsets, content), pattern)[0].as_py())


@lru_cache(maxsize=10_000)
def fold(header: str) -> str:
    """One spelling for `First Name`, `first_name` and `FirstName`. `_id` stays apart from `id`."""
    return re.sub(r"(?<=.)[\s_-]+", "", unicodedata.normalize("NFKC", header).casefold().strip())


def files_at(root: Path, paths: Mapping[int, str]) -> list[File]:
    """Files from their keys and their paths relative to `root`."""
    return [File(key, path, root / path) for key, path in paths.items()]


def named_in(error: Exception, paths: Mapping[File, Path]) -> File:
    """The file that DuckDB's message is about, among several that it read together."""
    named = [file for file, path in paths.items() if str(path) in str(error)]
    return max(named or paths, key=lambda file: len(str(paths[file])))


def path_list(paths: Iterable[Path]) -> str:
    """A list of files for DuckDB, which would take `[` or `*` in a name for a glob."""
    return f"[{literals(glob.escape(str(path)) for path in paths)}]"


def paths_sql(paths: Iterable[Path]) -> str:
    """The first arguments of a DuckDB reader. A folder named `a=b` must not add a column."""
    return f"{path_list(paths)}, hive_partitioning = false"


def by_file_sql(values: Mapping[int, Scalar]) -> str:
    """The value for a row's `input_key`, found by halving, so that thousands of files cost few comparisons."""

    def choose(keys: list[int]) -> str:
        if len({values[key] for key in keys}) == 1:
            return literal(values[keys[0]])
        half = len(keys) // 2
        return f"if(input_key < {keys[half]}, {choose(keys[:half])}, {choose(keys[half:])})"

    return choose(sorted(values))


def key_sql(files: Iterable[File]) -> str:
    """The key of a row's file, inside a query on one of DuckDB's readers."""
    keys = [file.key for file in files]
    if keys == list(range(keys[0], keys[0] + len(keys))):
        return str(keys[0]) if len(keys) == 1 else f"({keys[0]} + cast(file_index as integer))"
    return f"[{literals(keys)}][cast(file_index as integer) + 1]"
