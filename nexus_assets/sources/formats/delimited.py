"""Read CSV and its relatives. Large, clean files go straight to DuckDB; the rest are tidied first."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

from duckdb import DuckDBPyConnection

from nexus_assets.errors import NexusError
from nexus_assets.quoting import literal
from nexus_assets.sources.formats import grids
from nexus_assets.sources.formats.batches import MAX_ROW_BYTES, Batch, File, FileOptions, key_sql
from nexus_assets.sources.formats.grids import Grid, Row

if TYPE_CHECKING:
    from _csv import Reader

_SAMPLE_BYTES = 65_536


@dataclass(frozen=True)
class _Layout:
    separator: str
    position: int
    header: tuple[str, ...]


def open_delimited(db: DuckDBPyConnection, files: Sequence[File], options: FileOptions) -> list[Batch]:
    by_layout: dict[_Layout | None, list[File]] = defaultdict(list)
    for file in files:
        by_layout[_clean_layout(file, options)].append(file)
    batches = _tidied(db, by_layout.pop(None, []), options)
    for layout, alike in by_layout.items():
        assert layout
        settings = f"header = true, delim = {literal(layout.separator)}"
        reader = grids.csv_relation((file.path for file in alike), len(layout.header), settings)
        relation = grids.without_header(reader, key_sql(alike), layout.header)
        columns, reread = grids.grid_columns(layout.header), partial(_tidied, db, alike, options)
        batches.append(Batch(tuple(alike), relation, "file_key", columns, reread=reread))
    return batches


def separator_of(file: File) -> str:
    """What stands between a file's cells."""
    return _layout(file.ends(_SAMPLE_BYTES)[0].decode(errors="replace").replace("\0", ""), ()).separator


def strict_reader(text: str, separator: str) -> "Reader":
    """Strict parsing catches a stray quote that would swallow rows, but it trips on spaces after a quote."""
    tidied = re.sub(rf'"(?<!"") +(?=[{separator}\r\n]|\Z)', '"', text)
    return csv.reader(io.StringIO(tidied, newline=""), delimiter=separator, skipinitialspace=True, strict=True)


def _clean_layout(file: File, options: FileOptions) -> _Layout | None:
    """The layout of a large file that starts with its header and ends with its data."""
    if file.path.stat().st_size < _SAMPLE_BYTES:
        return None
    head, tail = (end.decode("utf-8-sig", errors="replace") for end in file.ends(_SAMPLE_BYTES))
    layout = _layout(head, options.expected)
    last = _head("\n".join(tail.splitlines()[-10:]), layout.separator)
    has_remarks = any(grids.is_remark(row, len(layout.header), follows_gap=True) for row in last)
    is_utf8 = not re.search("[\0\ufffd]", head[:-4])
    return layout if is_utf8 and layout.header and not layout.position and not has_remarks else None


def _layout(text: str, expected: Sequence[str]) -> _Layout:
    """The separator that finds the most expected columns, and then the most rows as wide as the header."""
    sample, scored = text[:_SAMPLE_BYTES], []
    for separator in [",", *(each for each in ";\t|" if each in sample)]:
        head = _head(sample, separator) or [[]]
        position, found = grids.find_header(head, expected)
        width = len(head[position])
        regular = sum(len(row) == width for row in head[position:]) if width > 1 else 0
        scored.append(((found, regular, width), _Layout(separator, position, grids.header_names(head[position]))))
    return max(scored, key=lambda each: each[0])[1]


def _head(text: str, separator: str) -> list[Row]:
    with suppress(csv.Error):
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
        return list(islice(reader, grids.HEAD_ROWS))
    return []


def _tidied(db: DuckDBPyConnection, files: Sequence[File], options: FileOptions) -> list[Batch]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_BYTES))
    return grids.load_grids(db, (Grid(file, _rows(file, options)) for file in files), options.expected)


def _rows(file: File, options: FileOptions) -> Iterator[Row]:
    text = file.text(options.encoding)
    layout = _layout(text, options.expected)
    reader = strict_reader(text, layout.separator)
    row: Row = []
    line = 0
    try:
        for row in reader:
            line = reader.line_num
            yield row
    except csv.Error as error:
        cause = (
            f"a cell is over the limit of {MAX_ROW_BYTES:,} bytes"
            if "limit" in str(error)
            else 'a quote is not closed, or is not doubled ("") inside a quoted value'
        )
        raise NexusError(f"{file.name}, line {line + 1}: {cause}") from None
    width = len(layout.header)
    is_short = "".join(row).strip(" \t\x1a") and len(row) < width and not grids.is_remark(row, width, True)
    if is_short and not text.endswith(("\n", "\r")):
        raise NexusError(f"{file.name}, line {line}: the file ends after {len(row)} of {width} cells. Is it cut short?")
