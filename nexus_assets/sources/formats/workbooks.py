"""Read Excel and OpenDocument workbooks."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from functools import reduce
from typing import IO

from duckdb import DuckDBPyConnection
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from nexus_assets.errors import NexusError, suggestion
from nexus_assets.sources.formats import grids
from nexus_assets.sources.formats.batches import Batch, File, FileOptions
from nexus_assets.sources.formats.grids import Row
from nexus_assets.sources.formats.limits import MAX_SHEET_CELLS

_UNREADABLE = (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)
_DIMENSION = re.compile(rb'<(?:\w+:)?dimension ref="\w+:([A-Z]+)(\d{1,9})"')
# A cell that closes at once is only formatted, and takes no memory.
_FILLED_CELL = re.compile(rb' r="([A-Z]{1,3})(\d{1,9})"[^<>/]*>')


def open_workbooks(db: DuckDBPyConnection, files: Sequence[File], options: FileOptions) -> list[Batch]:
    return grids.open_tidy(grids.tidy_copy(db, file, _rows(file, options), options.expected) for file in files)


def _rows(file: File, options: FileOptions) -> Iterator[Row]:
    try:
        with file.open() as stream:
            content = stream.read()
        _check_extent(file, content)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheet = workbook.get_sheet_by_name(_sheet_name(file, workbook, options), load_merged_cells=False)
        for row in sheet.iter_rows() if sheet.height else ():
            yield list(map(_text, row))
    except _UNREADABLE as error:
        cause = "not a readable workbook ({}). Is it cut short, or locked with a password?"
        raise NexusError(cause, place=file.name, values=[error]) from None


def _check_extent(file: File, content: bytes) -> None:
    """Calamine sets memory aside for every cell up to the farthest, and ends the process if there is too little."""
    if not content.startswith(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        for name in (name for name in archive.namelist() if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name)):
            with archive.open(name) as sheet:
                column, row = _last_cell(sheet)
            if _area(column, row) > MAX_SHEET_CELLS:
                cause = (
                    f"a sheet reaches to {column.decode()}{row}, over the limit of {MAX_SHEET_CELLS:,} cells. "
                    "Delete any stray cell far from the table, or save it as CSV."
                )
                raise NexusError(cause, place=file.name)


def _last_cell(sheet: IO[bytes]) -> tuple[bytes, int]:
    """The last column and row. What a sheet says of its size will do, unless that is too large: it counts blanks."""
    chunk = sheet.read(1 << 20)
    if (stated := _DIMENSION.search(chunk)) and _area(stated[1], int(stated[2])) <= MAX_SHEET_CELLS:
        return stated[1], int(stated[2])
    columns, row = {b"A"}, 0
    while chunk:
        for letters, digits in _FILLED_CELL.findall(chunk):
            columns.add(letters)
            row = max(row, int(digits))
        chunk = (more := sheet.read(1 << 20)) and chunk[-100:] + more
    return max(columns, key=lambda letters: (len(letters), letters)), row


def _area(column: bytes, row: int) -> int:
    return row * reduce(lambda number, letter: 26 * number + letter - ord("A") + 1, column, 0)


def _sheet_name(file: File, workbook: CalamineWorkbook, options: FileOptions) -> str:
    if not (names := workbook.sheet_names):
        raise NexusError("the workbook has no sheets", place=file.name)
    if options.sheet:
        for name in names:
            if name.strip().casefold() == options.sheet.strip().casefold():
                return name
        hint = suggestion(options.sheet, names) or f" It has: {', '.join(names)}."
        raise NexusError(f"no sheet {options.sheet!r}.{hint}", place=file.name)
    visible = [each.name for each in workbook.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
    if len(visible) <= 1:
        return (visible or names)[0]
    scores = {name: _score(workbook, name, options) for name in visible}
    best = [name for name in visible if scores[name] == max(scores.values())]
    if len(best) > 1 and options.expected and scores[best[0]]:
        raise NexusError(f"the sheets {', '.join(best)} all have the columns. Choose one with sheet.", place=file.name)
    return best[0]


def _score(workbook: CalamineWorkbook, name: str, options: FileOptions) -> int:
    """How many of the expected columns a sheet has or, with none expected, how many cells."""
    sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
    if not options.expected:
        return sheet.height * sheet.width
    head = [list(map(_text, row)) for row in sheet.to_python(nrows=grids.HEAD_ROWS)]
    return grids.find_header(head, options.expected)[1]


def _text(cell: object) -> str:
    if isinstance(cell, float):
        # Excel keeps 15 digits. Longer numbers come out with an exponent, which shows that some are lost.
        return f"{cell:.15g}"
    return str(cell).lower() if isinstance(cell, bool) else str(cell)
