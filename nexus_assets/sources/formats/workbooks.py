"""Read Excel and OpenDocument workbooks."""

import io
from collections.abc import Iterator, Sequence

from duckdb import DuckDBPyConnection
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from nexus_assets.errors import NexusError, suggestion
from nexus_assets.sources.formats import grids
from nexus_assets.sources.formats.batches import Batch, File, FileOptions
from nexus_assets.sources.formats.grids import Row


def open_workbooks(db: DuckDBPyConnection, files: Sequence[File], options: FileOptions) -> list[Batch]:
    return grids.open_tidy(grids.tidy_copy(db, file, _rows(file, options), options.expected) for file in files)


def _rows(file: File, options: FileOptions) -> Iterator[Row]:
    try:
        with file.open() as stream:
            workbook = CalamineWorkbook.from_filelike(io.BytesIO(stream.read()))
        sheet = workbook.get_sheet_by_name(_sheet_name(file, workbook, options), load_merged_cells=False)
        for row in sheet.iter_rows() if sheet.height else ():
            yield list(map(_text, row))
    except CalamineError as error:
        cause = "not a readable workbook ({}). Is it cut short, or locked with a password?"
        raise NexusError(cause, place=file.name, values=[error]) from None


def _sheet_name(file: File, workbook: CalamineWorkbook, options: FileOptions) -> str:
    names = workbook.sheet_names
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
