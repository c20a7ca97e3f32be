"""`overrides.csv` as a spreadsheet: read however it was saved, and written back with the user's own columns."""

import csv
import io
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from nexus_assets.errors import NexusError
from nexus_assets.identity.saving import save_whole
from nexus_assets.sources.formats.batches import File, fold
from nexus_assets.sources.formats.delimited import separator_of, strict_reader
from nexus_assets.sources.formats.grids import find_header, header_names
from nexus_assets.sources.mapping.values import SPACES
from nexus_assets.sources.privacy import Audience

# A spreadsheet would run these as formulas, or save them as other numbers.
_NEEDS_GUARD = re.compile(r"'*([=+\-@]|0\d|\d{12})")


@dataclass(frozen=True)
class Line:
    number: int | None
    """None until it is saved."""
    cells: tuple[str, ...]


@dataclass(frozen=True)
class Sheet:
    header: tuple[str, ...]
    lines: tuple[Line, ...] = ()
    separator: str = ","

    def named(self, line: Line) -> dict[str, str]:
        """A line's cells, by their folded headers."""
        return dict(zip(map(fold, self.header), line.cells, strict=False))

    def plus(self, cells: Mapping[str, str]) -> "Sheet":
        """With one more line, and any column that it needs."""
        header = (*self.header, *(name for name in cells if fold(name) not in map(fold, self.header)))
        folded = {fold(name): cell for name, cell in cells.items()}
        line = Line(None, tuple(folded.get(fold(name), "") for name in header))
        return replace(self, header=header, lines=(*self.lines, line))

    def minus(self, lines: Iterable[Line]) -> "Sheet":
        dropped = set(lines)
        return replace(self, lines=tuple(line for line in self.lines if line not in dropped))


def read_sheet(path: Path, required: tuple[str, ...]) -> Sheet:
    """A file that is absent or empty has no lines."""
    file = File(0, path.name, path)
    text = file.text(None) if path.exists() and path.stat().st_size else ""
    separator = separator_of(file) if text else ","
    lines = _lines(file, text, separator)
    if not lines:
        return Sheet(required)
    position, _ = find_header([list(line.cells) for line in lines], required)
    header = header_names(list(lines[position].cells))
    for name in required:
        if (count := [*map(fold, header)].count(fold(name))) != 1:
            problem = "repeats" if count else "lacks"
            raise NexusError(f"the header {problem} the column {name}", place=_place(file, lines[position].number))
    body = [line for line in lines[position + 1 :] if [*map(fold, line.cells)] != [*map(fold, header)]]
    return Sheet(header, tuple(_fitted(file, line, header, separator) for line in body), separator)


def write_sheet(path: Path, sheet: Sheet, readers: Audience) -> None:
    text = io.StringIO()
    rows = [sheet.header, *(line.cells for line in sheet.lines)]
    writer = csv.writer(text, delimiter=sheet.separator)
    writer.writerows([f"'{cell}" if _NEEDS_GUARD.match(cell) else cell for cell in row] for row in rows)
    # Excel needs the byte-order mark to read anything but ASCII.
    save_whole(path, text.getvalue().encode("ascii" if text.getvalue().isascii() else "utf-8-sig"), readers)


def _lines(file: File, text: str, separator: str) -> list[Line]:
    reader = strict_reader(io.StringIO(text, newline=""), separator)
    lines, number = [], 1
    try:
        for row in reader:
            cells = tuple(_unguarded(cell.strip(SPACES)) for cell in row)
            if any(cells):
                lines.append(Line(number, cells))
            number = reader.line_num + 1
    except csv.Error:
        raise NexusError("a quote is not closed, or is not doubled", place=_place(file, number)) from None
    return lines


def _place(file: File, number: int | None) -> str:
    return f"{file.name}, line {number}"


def _unguarded(cell: str) -> str:
    return cell.removeprefix("'") if _NEEDS_GUARD.match(cell) else cell


def _fitted(file: File, line: Line, header: tuple[str, ...], separator: str) -> Line:
    """A note in the last column may hold the separator without quotes."""
    cells, extra = line.cells[: len(header)], [cell for cell in line.cells[len(header) :] if cell]
    if extra and fold(header[-1]) != "note":
        raise NexusError("more cells than the header has. Quote the values.", place=_place(file, line.number))
    return Line(line.number, (*cells[:-1], f"{separator} ".join([cells[-1], *extra])))
