"""Find the table in a grid of cells that may also hold titles, notes, totals and empty rows."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from statistics import median_low
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from nexus_assets.errors import NexusError
from nexus_assets.quoting import literal
from nexus_assets.sources.formats.batches import Batch, Column, File, fold, key_sql, paths_sql
from nexus_assets.sources.formats.limits import MAX_ROW_BYTES, check_columns
from nexus_assets.sources.mapping.values import SPACES
from nexus_assets.sources.scratch import new_file

Row = list[str]

HEAD_ROWS = 50
"""How far down the header may be."""
TOTAL = r"(grand |sub-?)?(totals?|sum|summe|gesamt):?( \(.*\))?"
FILLER = SPACES + "-=_`"
_TOTAL = re.compile(TOTAL, re.IGNORECASE)


class Layout(NamedTuple):
    """How a CSV file is written."""

    header: tuple[str, ...]
    separator: str = ","
    newline: str = r"\r\n"
    position: int = 0
    """How many rows are above the header."""
    is_numbered: bool = False
    """Each row ends with one more cell: its number in the file that this is a copy of."""


class TidyFile(NamedTuple):
    """A file's table as regular CSV in UTF-8, and the totals and notes that were left out of it."""

    file: File
    path: Path
    layout: Layout
    remarks: Sequence[tuple[int, str]] = ()


def find_header(head: Sequence[Row], expected: Iterable[str]) -> tuple[int, int]:
    """The position of the header among the first rows, and how many of the expected columns it has."""
    wanted = {fold(re.sub(r"#\d+$", "", name)) for name in expected}
    best = (0, 0)
    for position, row in enumerate(head if wanted else ()):
        found = len(wanted.intersection(fold(cell.strip(SPACES)) for cell in row))
        if found > best[1]:
            best = (position, found)
        if found == len(wanted):
            break
    if best[1]:
        return best
    # With no names to go by, the header is the first row that is about as wide as the table.
    usual = median_low([width for row in head if (width := _width(row))] or [0])
    is_wide = (_width(row) >= usual and 2 * len(_filled(row)) > usual for row in head)
    return next((position for position, wide in enumerate(is_wide) if wide), 0), 0


def header_names(row: Row) -> tuple[str, ...]:
    """Headers without stray spaces and line breaks."""
    return tuple(" ".join(cell.strip(SPACES).split()) for cell in row)


def is_remark(row: Row, width: int, follows_gap: bool) -> bool:
    """Whether one of a table's last rows is a total or a footnote."""
    first, *others = _filled(row) or [""]
    if _TOTAL.fullmatch(first):
        return not any(re.search(r"[^\W\d]{4}|@", cell) for cell in others)
    return follows_gap and width > 1 and not others and " " in first and "@" not in first


def tidy_copy(db: DuckDBPyConnection, file: File, rows: Iterator[Row], expected: Sequence[str]) -> TidyFile:
    """Writes the table among a file's or a sheet's rows to a working file."""
    head = list(islice(rows, HEAD_ROWS))
    if not any(map(_filled, head)):
        raise NexusError("the file is empty; it needs at least a header", place=file.name)
    position, _ = find_header(head, expected)
    header, remarks = header_names(head[position]), list[tuple[int, str]]()
    check_columns(len(header), file.name)
    body = _body(file, chain(head[position + 1 :], rows), header, position + 2, remarks)
    with (path := new_file(db)).open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows(chain([(*header, "row")], body))
    return TidyFile(file, path, Layout(header, is_numbered=True), remarks)


def open_tidy(tidy: Iterable[TidyFile]) -> list[Batch]:
    """One batch for each layout, read by DuckDB with nothing left to guess."""
    by_layout: dict[Layout, list[TidyFile]] = defaultdict(list)
    for each in tidy:
        by_layout[each.layout].append(each)
    batches = []
    for layout, alike in by_layout.items():
        files, header = tuple(each.file for each in alike), layout.header
        columns = tuple(Column(name or f"column{number + 1}", f"c{number}") for number, name in enumerate(header))
        relation = f"({_numbered_rows(alike, layout)})"
        skipped = tuple((each.file.key, *remark) for each in alike for remark in each.remarks)
        batches.append(Batch(files, relation, "file_key", columns, file_row="file_row", skipped=skipped))
    return batches


def _numbered_rows(tidy: Sequence[TidyFile], layout: Layout) -> str:
    """A query for the files' cells, with `file_key` and `file_row`."""
    columns = [f"c{number}: 'varchar'" for number in range(len(layout.header))]
    columns += ["file_row: 'bigint'"] if layout.is_numbered else []
    scan = f"""read_csv(
        {paths_sql(each.path for each in tidy)}, compression = 'none', auto_detect = false, header = true,
        columns = {{{", ".join(columns)}}},
        delim = {literal(layout.separator)}, new_line = '{layout.newline}', quote = '"', escape = '"',
        max_line_size = {MAX_ROW_BYTES}, buffer_size = {2 * MAX_ROW_BYTES}
    )"""
    rows = f"select {key_sql(each.file for each in tidy)} as file_key, *"
    if layout.is_numbered:
        return f"{rows} from {scan}"
    if len(tidy) == 1:
        return f"{rows}, ordinality + 1 as file_row from {scan} with ordinality"
    # DuckDB counts on from one file to the next.
    return f"""
        select *, ordinality - rows_before + 1 as file_row
        from ({rows}, file_index from {scan} with ordinality)
        inner join (
            select file_index, (sum(count(*)) over (order by file_index) - count(*))::bigint as rows_before
            from {scan} group by file_index
        ) using (file_index)"""


def _body(
    file: File, rows: Iterable[Row], header: tuple[str, ...], start: int, remarks: list[tuple[int, str]]
) -> Iterator[Row]:
    """The rows under the header, each as wide as it and then its number. Rows that are not data go to `remarks`."""
    held: list[Row] = []
    width, first_word = len(header), [*" ".join(header).split(), ""][0]
    follows_gap, previous = False, width
    for number, row in enumerate(rows, start):
        text = "".join(row)
        if not text.strip(FILLER):
            follows_gap = True
            continue
        if len(text) > MAX_ROW_BYTES // 4 and len(text.encode()) + 3 * len(row) > MAX_ROW_BYTES:
            raise NexusError(f"row {number} is over the limit of {MAX_ROW_BYTES:,} bytes", place=file.name)
        if len(row) < width and row[0].startswith("# "):
            remarks.append((number, " ".join(row)))
            continue
        if len(row) != width:
            _check_length(file, number, row, width, previous)
        previous, row = len(row), row[:width] + [""] * (width - len(row))
        # Exports that were joined end to end repeat their header.
        if first_word in text and header_names(row) == header:
            continue
        if (follows_gap or _TOTAL.match(text.lstrip())) and is_remark(row, width, follows_gap):
            held.append([*row, str(number)])
            continue
        yield from held
        yield [*row, str(number)]
        held, follows_gap = [], False
    remarks += [(int(row[-1]), " ".join(_filled(row[:-1]))) for row in held]


def _check_length(file: File, number: int, row: Row, width: int, previous: int) -> None:
    """A row may leave off its last cells, but its values must not have slid into other columns."""
    if _filled(row[width:]):
        raise NexusError(
            f"row {number} has {_width(row)} cells but the header has {width}. "
            "Put quotes around values that hold the separator.",
            place=file.name,
        )
    if 1 < previous < width and previous + len(row) == width + 1:
        raise NexusError(
            f"rows {number - 1} and {number} look like one row broken in two. Put quotes around "
            "values that hold a line break, or give both rows all their cells.",
            place=file.name,
        )


def _filled(row: Row) -> Row:
    return [text for cell in row if (text := cell.strip(SPACES))]


def _width(row: Row) -> int:
    return next((len(row) - back for back, cell in enumerate(reversed(row)) if cell.strip(SPACES)), 0)
