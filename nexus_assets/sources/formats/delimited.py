"""Read CSV and its relatives. DuckDB reads a tidy file where it lies, and a tidied copy of any other."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING

from duckdb import DuckDBPyConnection

from nexus_assets.errors import NexusError
from nexus_assets.sources.formats import grids
from nexus_assets.sources.formats.batches import Batch, File, FileOptions, holds
from nexus_assets.sources.formats.grids import Layout, Row
from nexus_assets.sources.formats.limits import MAX_ROW_BYTES

if TYPE_CHECKING:
    from _csv import Reader

_SAMPLE_BYTES = 65_536
# The pattern for a wider row is too large for RE2.
_MAX_TIDY_WIDTH = 1_000


def open_delimited(db: DuckDBPyConnection, files: Sequence[File], options: FileOptions) -> list[Batch]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_BYTES))
    tidy = []
    for file in files:
        layout = _layout(file.start(_SAMPLE_BYTES).decode("utf-8-sig", errors="replace"), options.expected)
        if _is_tidy(path := file.unzipped(db, MAX_ROW_BYTES), layout):
            tidy.append(grids.TidyFile(file, path, layout))
        else:
            tidy.append(grids.tidy_copy(db, file, _rows(file, options), options.expected))
    return grids.open_tidy(tidy)


def separator_of(file: File) -> str:
    """What stands between a file's cells."""
    return _layout(file.start(_SAMPLE_BYTES).decode(errors="replace").replace("\0", ""), ()).separator


def strict_reader(lines: Iterable[str], separator: str) -> "Reader":
    """Strict parsing catches a stray quote that would swallow rows, but it trips on spaces after a quote."""
    spaces = re.compile(rf'"(?<!"") +(?=[{separator}\r\n]|\Z)')
    tidied = (spaces.sub('"', line) if '" ' in line else line for line in lines)
    return csv.reader(tidied, delimiter=separator, skipinitialspace=True, strict=True)


def _is_tidy(path: Path, layout: Layout) -> bool:
    """Whether tidying would change nothing: it is UTF-8, with a header and then only well-formed rows of data."""
    width, separator, newline = len(layout.header), re.escape(layout.separator), layout.newline
    if layout.position or not any(layout.header) or width > _MAX_TIDY_WIDTH or _has_long_line(path):
        return False
    unquoted = rf"[^{separator}\0\x1b\r\n]"
    cell = rf'(?:"(?:[^"\0\x1b]|"")*"| *(?:[^{separator}\0\x1b\r\n" ]{unquoted}*)?)'
    row = rf"{cell}(?:{separator}{cell}){{{width - 1}}}"
    is_regular = holds(path, rf"^\x{{feff}}?{row}(?:{newline}{row})*(?:{newline})*$")
    # A line inside a quoted value can look like a gap or a total too, which only costs the time to tidy the file.
    filler = "[" + re.sub(r"[\r\n]", "", f'{layout.separator}"{grids.FILLER}').replace("-", r"\-") + "]"
    gap, total = rf"{filler}*\r?\n\s*\S|{filler}+\s*$", rf'{filler}*(?i:{grids.TOTAL})(?:[{separator}"\s]|$)'
    # Exports that were joined end to end repeat their header.
    words = re.findall("[A-Za-z0-9\x80-\U0010ffff]+", " ".join(layout.header).replace('"', " ")[:40])
    header = "[^A-Za-z0-9]*".join(["", *words])
    return is_regular and not holds(path, rf"\n(?:{gap}|{total}|{header})")


def _has_long_line(path: Path) -> bool:
    with path.open("rb") as stream:
        for start in range(0, path.stat().st_size, MAX_ROW_BYTES // 2):
            stream.seek(start)
            if len(stream.readline(MAX_ROW_BYTES // 2)) == MAX_ROW_BYTES // 2:
                return True
    return False


def _layout(text: str, expected: Sequence[str]) -> Layout:
    """The separator that finds the most expected columns, and then the most rows as wide as the header."""
    sample, scored = text[:_SAMPLE_BYTES], []
    newline = r"\r\n" if sample.partition("\n")[0].endswith("\r") else r"\n"
    for separator in [",", *(each for each in ";\t|" if each in sample)]:
        head = _head(sample, separator) or [[]]
        position, found = grids.find_header(head, expected)
        width = len(head[position])
        regular = sum(len(row) == width for row in head[position:]) if width > 1 else 0
        scored.append(
            ((found, regular, width), Layout(grids.header_names(head[position]), separator, newline, position))
        )
    return max(scored, key=lambda each: each[0])[1]


def _head(text: str, separator: str) -> list[Row]:
    with suppress(csv.Error):
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
        return list(islice(reader, grids.HEAD_ROWS))
    return []


def _rows(file: File, options: FileOptions) -> Iterator[Row]:
    with file.lines(options.encoding, MAX_ROW_BYTES) as stream:
        start = stream.readlines(_SAMPLE_BYTES)
        layout, last_line = _layout("".join(start), options.expected), ""
        reader = strict_reader(((last_line := line) for line in chain(start, stream)), layout.separator)
        row: Row = []
        number = 0
        try:
            for row in reader:
                number = reader.line_num
                yield row
        except csv.Error as error:
            cause = (
                f"a cell is over the limit of {MAX_ROW_BYTES:,} bytes"
                if "limit" in str(error)
                else 'a quote is not closed, or is not doubled ("") inside a quoted value'
            )
            raise NexusError(cause, place=f"{file.name}, line {number + 1}") from None
    width = len(layout.header)
    is_short = "".join(row).strip(" \t\x1a") and len(row) < width and not grids.is_remark(row, width, True)
    if is_short and not last_line.endswith(("\n", "\r")):
        cause = f"the file ends after {len(row)} of {width} cells. Is it cut short?"
        raise NexusError(cause, place=f"{file.name}, line {number}")
