"""Open files as the readers of every format present them, and how their columns are found by name."""

import glob
import gzip
import io
import re
import unicodedata
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from nexus_assets.errors import NexusError, suggestion
from nexus_assets.quoting import Scalar, literal, literals

MAX_ROW_BYTES = 16_000_000
# Accents come in ones and twos; a run of them is another alphabet read as Windows-1252.
_NOT_WESTERN = re.compile(rb"[\x80-\x9f\xc0-\xff][\x80-\x9f\xa1-\xff]{3}")


@dataclass(frozen=True)
class File:
    """A file to read."""

    key: int
    name: str
    """How messages name it."""
    path: Path

    @property
    def suffix(self) -> str:
        return Path(self.path.name.lower().removesuffix(".gz")).suffix

    @contextmanager
    def open(self) -> Iterator[io.BufferedIOBase]:
        """Its bytes, unzipped."""
        try:
            with self.path.open("rb") as raw:
                yield gzip.GzipFile(fileobj=raw) if raw.peek(2).startswith(b"\x1f\x8b") else raw
        except (OSError, EOFError, zlib.error) as error:
            raise NexusError(f"{self.name}: {getattr(error, 'strerror', None) or error}") from None

    def ends(self, size: int) -> tuple[bytes, bytes]:
        """Its first and last bytes."""
        with self.open() as stream:
            head = stream.read(size)
            stream.seek(max(stream.seek(0, io.SEEK_END) - size, 0))
            return head, stream.read()

    def text(self, encoding: str | None) -> str:
        from charset_normalizer import from_bytes

        with self.open() as stream:
            content = stream.read()
        encodings = ["utf_8", *([encoding] if encoding else ["utf_16", "utf_32", "cp1252"])]
        matches = from_bytes(content, cp_isolation=encodings, threshold=10, preemptive_behaviour=False)
        # The library ranks by looks, and can prefer a garbled Windows reading to valid UTF-8.
        match = next((each for each in matches if "utf_8" in each.could_be_from_charset), matches.best())
        is_headless_utf16 = match and b"\0" in content[:2] and match.encoding in ("utf_8", "cp1252")
        if (
            match is None
            or is_headless_utf16
            or (match.encoding == "cp1252" and not encoding and _NOT_WESTERN.search(content))
        ):
            expected = encoding or "UTF-8, UTF-16 or Windows-1252"
            raise NexusError(f"{self.name}: not text in {expected}. Save it as UTF-8, or set the source's encoding.")
        return str(match)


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
        return typed_text(self.sql, self.type)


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
    skipped: tuple[tuple[int, str], ...] = ()
    """Totals and notes that were left out, each with its file's key."""
    reread: "Callable[[], list[Batch]] | None" = None
    """A slower and more forgiving way to read the files, should `relation` fail."""

    def find(self, name: str) -> list[Column]:
        """The columns with a header, whatever its case and spacing. `Name#2` is the second one of `Name`."""
        alike = [column for column in self.columns if fold(column.name) == fold(name)]
        exact = [column for column in alike if column.name == name]
        if alike and self.is_sparse:
            first, *others = exact + [column for column in alike if column not in exact]
            spellings = [first.sql, *(column.sql for column in others if column.type == first.type)]
            return [Column(first.name, f"coalesce({', '.join(spellings)})", first.type)]
        if not alike and (numbered := re.fullmatch(r"(.+)#([1-9]\d*)", name)):
            return self.find(numbered[1])[int(numbered[2]) - 1 :][:1]
        return exact or alike

    def find_one(self, name: str) -> Column | None:
        found = self.find(name)
        if len(found) > 1:
            raise NexusError(
                f"{self.files[0].name}: {len(found)} columns are headed {name!r}. Choose one, such as "
                f"'{name}#1' or '{name}#2', or use each: if every one is a different entity."
            )
        return found[0] if found else None

    def lacks(self, name: str) -> NexusError:
        """The error for a column that is not there."""
        names = [column.name for column in self.columns]
        hint = suggestion(name, names) or f" It has: {', '.join(names[:40])}."
        nested = [each for each in self.columns if each.is_list and fold(each.name).endswith("." + fold(name))]
        if nested:
            array = nested[0].name.rsplit(".", name.count(".") + 1)[0]
            hint = f" If the rows are in an array, set root: {array}"
        return NexusError(f"{self.files[0].name}: no column {name!r}.{hint}")


@lru_cache(maxsize=10_000)
def fold(header: str) -> str:
    """One spelling for `First Name`, `first_name` and `FirstName`. `_id` stays apart from `id`."""
    return re.sub(r"(?<=.)[\s_-]+", "", unicodedata.normalize("NFKC", header).casefold().strip())


def typed_text(sql: str, kind: str) -> str:
    """An expression for a typed value as text. The id 42 stays `42` in a column of floats."""
    if kind in ("DOUBLE", "FLOAT") or kind.startswith("DECIMAL"):
        return (
            f"coalesce(cast(if({sql} = trunc({sql}), try_cast({sql} as hugeint), null) as varchar), "
            f"nullif(cast({sql} as varchar), 'nan'))"
        )
    return sql if kind == "VARCHAR" else f"cast({sql} as varchar)"


def files_at(root: Path, paths: Mapping[int, str]) -> list[File]:
    """Files from their keys and their paths relative to `root`."""
    return [File(key, path, root / path) for key, path in paths.items()]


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
