"""Find the table in a grid of cells that may also hold titles, notes, totals and empty rows."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from statistics import median_low
from tempfile import TemporaryDirectory

from duckdb import DuckDBPyConnection

from nexus_assets.errors import NexusError
from nexus_assets.quoting import literal
from nexus_assets.sources.formats.batches import MAX_ROW_BYTES, Batch, Column, File, fold, paths_sql
from nexus_assets.sources.mapping.values import SPACES
from nexus_assets.sources.scratch import new_table

Row = list[str]

HEAD_ROWS = 50
"""How far down the header may be."""
_TOTAL = re.compile(r"(grand |sub-?)?(totals?|sum|summe|gesamt):?( \(.*\))?", re.IGNORECASE)
_FILLER = SPACES + "-=_`"


@dataclass(frozen=True)
class Grid:
    """A file's or a sheet's rows of text, from the top."""

    file: File
    rows: Iterator[Row]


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


def csv_relation(paths: Iterable[Path], width: int, options: str) -> str:
    """DuckDB's CSV reader with nothing left to guess. The columns are `c0`, `c1` and so on."""
    columns = ", ".join(f"c{number}: 'varchar'" for number in range(width))
    return f"""read_csv({paths_sql(paths)}, auto_detect = false, columns = {{{columns}}},
        quote = '"', escape = '"', {options},
        max_line_size = {MAX_ROW_BYTES}, buffer_size = {2 * MAX_ROW_BYTES})"""


def grid_columns(header: Sequence[str]) -> tuple[Column, ...]:
    return tuple(Column(name or f"column{number + 1}", f"c{number}") for number, name in enumerate(header))


def without_header(relation: str, key: str, header: Sequence[str]) -> str:
    """Exports that were joined end to end repeat their header."""
    named = [(number, name) for number, name in enumerate(header) if name][:2]
    differs = " or ".join(f"c{number} is distinct from {literal(name)}" for number, name in named)
    return f"(select {key} as file_key, * from {relation} where {differs or 'true'})"


def load_grids(db: DuckDBPyConnection, grids: Iterable[Grid], expected: Sequence[str]) -> list[Batch]:
    """One batch for each distinct header."""
    files: dict[tuple[str, ...], list[File]] = defaultdict(list)
    skipped: dict[tuple[str, ...], list[tuple[int, str]]] = defaultdict(list)
    batches = []
    # A tidy CSV file is the quickest way from Python's strings into DuckDB.
    with TemporaryDirectory(prefix="nexus-") as folder:
        tidied: dict[tuple[str, ...], Path] = {}
        for grid in grids:
            head = list(islice(grid.rows, HEAD_ROWS))
            if not any(map(_filled, head)):
                raise NexusError(f"{grid.file.name}: the file is empty; it needs at least a header")
            position, _ = find_header(head, expected)
            header, remarks = header_names(head[position]), list[str]()
            rows = _body(grid.file, chain(head[position + 1 :], grid.rows), len(header), position + 2, remarks)
            path = tidied.setdefault(header, Path(folder, f"{len(tidied)}.csv"))
            with path.open("a", encoding="utf-8", newline="") as stream:
                csv.writer(stream).writerows([*row, grid.file.key] for row in rows)
            files[header].append(grid.file)
            skipped[header] += [(grid.file.key, remark) for remark in remarks]
        for header, path in tidied.items():
            reader = csv_relation([path], len(header) + 1, r"header = false, new_line = '\r\n'")
            table = new_table(db, f"from {without_header(reader, f'c{len(header)}::integer', header)}")
            columns = grid_columns(header)
            batches.append(Batch(tuple(files[header]), table, "file_key", columns, skipped=tuple(skipped[header])))
    return batches


def _body(file: File, rows: Iterable[Row], width: int, start: int, remarks: list[str]) -> Iterator[Row]:
    """The rows under the header, each as wide as it. Rows that are not data go to `remarks`."""
    held: list[Row] = []
    follows_gap, previous = False, width
    for number, row in enumerate(rows, start):
        text = "".join(row)
        if not text.strip(_FILLER):
            follows_gap = True
            continue
        if len(text) > MAX_ROW_BYTES // 4 and len(text.encode()) + 3 * len(row) > MAX_ROW_BYTES:
            raise NexusError(f"{file.name}: row {number} is over the limit of {MAX_ROW_BYTES:,} bytes")
        if len(row) < width and row[0].startswith("# "):
            remarks.append(" ".join(row))
            continue
        if len(row) != width:
            _check_length(file, number, row, width, previous)
        previous, row = len(row), row[:width] + [""] * (width - len(row))
        if (follows_gap or _TOTAL.match(text.lstrip())) and is_remark(row, width, follows_gap):
            held.append(row)
            continue
        yield from held
        yield row
        held, follows_gap = [], False
    remarks += [" ".join(_filled(row)) for row in held]


def _check_length(file: File, number: int, row: Row, width: int, previous: int) -> None:
    """A row may leave off its last cells, but its values must not have slid into other columns."""
    if _filled(row[width:]):
        raise NexusError(
            f"{file.name}: row {number} has {_width(row)} cells but the header has {width}. "
            "Put quotes around values that hold the separator."
        )
    if 1 < previous < width and previous + len(row) == width + 1:
        raise NexusError(
            f"{file.name}: rows {number - 1} and {number} look like one row broken in two. Put quotes around "
            "values that hold a line break, or give both rows all their cells."
        )


def _filled(row: Row) -> Row:
    return [text for cell in row if (text := cell.strip(SPACES))]


def _width(row: Row) -> int:
    return next((len(row) - back for back, cell in enumerate(reversed(row)) if cell.strip(SPACES)), 0)
