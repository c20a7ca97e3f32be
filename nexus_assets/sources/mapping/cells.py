"""Stage the cells that a mapping reads: one row per row of its files, one column per cell."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial

from duckdb import DuckDBPyConnection

from nexus_assets.config.cells import Cell
from nexus_assets.config.project import Project
from nexus_assets.config.sources import Mapping
from nexus_assets.errors import NexusError
from nexus_assets.quoting import literal
from nexus_assets.sources.feeds import Feed, matching_entries
from nexus_assets.sources.formats.batches import Batch, File, FileOptions, by_file_sql
from nexus_assets.sources.formats.files import Staged, open_files, stage
from nexus_assets.sources.mapping.expressions import Expression, parse_expression
from nexus_assets.sources.mapping.values import SPACES, text_sql
from nexus_assets.sources.places import fetch

FILE_NAME = "_file"


@dataclass(frozen=True)
class Cells:
    """A mapping's cells in a scratch table, which also has `input_key` and `file_row`."""

    staged: Staged
    texts: dict[Cell, str]
    """The table's column for each cell that is read as one value."""
    lists: dict[Cell, str]
    """The same for the identifiers and `each` traits that may hold several."""

    def text(self, cell: Cell | None) -> str:
        if cell is None:
            return "null::varchar"
        return self.texts[cell] if cell.value is None else f"{literal(cell.value.strip(SPACES) or None)}::varchar"


def label(cell: Cell) -> str:
    """How messages and rejections name a cell."""
    return cell.column or cell.sql or cell.value or ", ".join(cell.columns or map(label, cell.all))


def stage_cells(db: DuckDBPyConnection, project: Project, feed: Feed, mapping: Mapping, files: Sequence[File]) -> Cells:
    plural = [cell for _, cell in mapping.identifier_cells() if not cell.all]
    single = [cell for cell in _other_cells(mapping) if cell.value is None]
    every = list(dict.fromkeys([*plural, *single]))
    written = filter(None, [mapping.where, *(cell.sql for cell in every)])
    expressions = {text: parse_expression(db, text, feed.name) for text in written}
    names = [name for cell in every for name in cell.columns]
    names += [reference.name for each in expressions.values() for reference in each.references]
    expected = tuple(name for name in dict.fromkeys(names) if name != FILE_NAME)
    options = FileOptions(expected, sheet=mapping.sheet, root=mapping.root, encoding=feed.source.encoding)
    batches = open_files(db, files, options)

    def is_list(cell: Cell) -> bool:
        found = (column for batch in batches for name in cell.columns for column in batch.find(name))
        return bool(cell.each or cell.split) or (cell in plural and any(column.is_list for column in found))

    lists = {cell: f"list_{number}" for number, cell in enumerate(every) if is_list(cell)}
    scalars = (cell for cell in every if cell.value is None and not (cell.each or cell.split))
    texts = {cell: f"cell_{number}" for number, cell in enumerate(scalars) if cell in single or cell not in lists}
    is_known = cache(partial(_is_in_any_file, db, project, feed, options))

    def select(batch: Batch) -> str:
        reader = _Reader(batch, expressions, is_known, {})
        cells = [f"{reader.text(cell)} as {name}" for cell, name in texts.items()]
        cells += [f"{reader.values(cell)} as {name}" for cell, name in lists.items()]
        return reader.select(cells, mapping.where)

    return Cells(stage(db, batches, select), texts, lists)


def _other_cells(mapping: Mapping) -> Iterator[Cell]:
    """Every cell but the identifiers, and the parts of composite identifiers."""
    cells = [
        mapping.occurred_at,
        mapping.deleted,
        *(part for _, cell in mapping.identifier_cells() for part in cell.all),
    ]
    cells += [cell for entity in mapping.entities.values() for cell in entity.traits.values()]
    if event := mapping.event:
        cells += [event.name, event.type, event.description, event.value, *event.id, *event.properties.values()]
    for section in filter(None, (mapping.touchpoint, *mapping.relationships)):
        cells += [value for _, value in section if isinstance(value, Cell)]
    return filter(None, cells)


def _is_in_any_file(db: DuckDBPyConnection, project: Project, feed: Feed, options: FileOptions, name: str) -> bool:
    """One JSON file may well lack an optional field. If all the feed's files do, it is misspelled."""
    entries, size = matching_entries(project, feed.locations, feed.name), 1
    while entries:
        some = [fetch(db, project, key, entry) for key, entry in enumerate(entries[:size])]
        entries, size = entries[size:], size * 4
        if any(batch.find(name) and not batch.is_empty for batch in open_files(db, some, options)):
            return True
    return False


@dataclass(frozen=True)
class _Reader:
    """Builds the query for one batch. The inner select tidies each column once; the outer gives the cells."""

    batch: Batch
    expressions: dict[str, Expression]
    is_known: Callable[[str], bool]
    inner: dict[str, str]

    def text(self, cell: Cell) -> str:
        if cell.sql:
            sql = self._sql(cell.sql)
            refusal = literal(f"{cell.sql} gives a list. Join it with array_to_string, and use split if need be.")
            return text_sql(f"if(ends_with(typeof({sql}), ']'), error({refusal}), cast({sql} as varchar))")
        columns = [self._column(name) for name in self._names(cell)]
        return f"coalesce({', '.join(columns)})" if columns[1:] else columns[0] if columns else literal(cell.value)

    def values(self, cell: Cell) -> str:
        """A list in which empty values keep their places."""
        lists = [each for name in self._names(cell) for each in self._lists(name, cell)]
        if cell.any:
            filled = (f"if(list_count({each}) > 0, {each}, null)" for each in lists)
            lists = [f"coalesce({', '.join(filled)}, [])"]
        values = f"flatten([{', '.join(lists)}])" if lists else f"[{self.text(cell)}]"
        if cell.split:
            pieces = f"string_split(coalesce(whole, ''), {literal(cell.split)})"
            # Airbyte and databases write an array into one cell as JSON.
            is_array = "starts_with(whole, '[') and json_valid(whole)"
            pieces = f"if({is_array}, json_extract_string(whole, '$[*]'), {pieces})"
            values = f"flatten(list_transform({values}, lambda whole: {pieces}))"
        return f"list_transform({values}, lambda piece: {text_sql('piece')})"

    def select(self, cells: list[str], where: str | None) -> str:
        conditions = [self._sql(where)] if where else []
        filled = (f"len({name}) > 0" if name[0] == "a" else f"{name} is not null" for name in self.inner.values())
        conditions.append(f"({' or '.join(filled) or 'true'})")
        inner = [
            f"{self.batch.key} as input_key",
            f"{self.batch.file_row} as file_row",
            *(f"{sql} as {name}" for sql, name in self.inner.items()),
        ]
        return f"""
            select {", ".join(["input_key", "file_row", *cells])}
            from (select {", ".join(inner)} from {self.batch.relation})
            where {" and ".join(conditions)}"""

    def _names(self, cell: Cell) -> Sequence[str]:
        """The columns to read. For `any` it is the first that the file has, or in JSON the first that the row has."""
        if not cell.any:
            return cell.columns
        present = [name for name in cell.any if self.batch.find(name)]
        if self.batch.is_sparse:
            return present or [next(filter(self.is_known, cell.any), cell.any[0])]
        return present[:1] or cell.any[:1]

    def _sql(self, text: str) -> str:
        def column(name: str) -> str:
            try:
                return self._column(name)
            except NexusError as error:
                if f'"{name}"' not in text:
                    raise
                cause = f"{error.cause} If it is meant as text, write {literal(name)}, in single quotes."
                raise NexusError(cause, place=error.place, values=error.values) from None

        return self.expressions[text].over(column)

    def _column(self, name: str) -> str:
        if column := self.batch.find_one(name):
            return self.inner.setdefault(text_sql(column.text), f"text_{len(self.inner)}")
        if name == FILE_NAME:
            return by_file_sql({file.key: file.path.name for file in self.batch.files})
        if self.batch.is_sparse and self.is_known(name):
            return self.inner.setdefault("null::varchar", f"text_{len(self.inner)}")
        raise self.batch.lacks(name)

    def _lists(self, name: str, cell: Cell) -> list[str]:
        found = self.batch.find(name)
        if not found or (len(found) > 1 and not cell.each):
            return [f"[{self._column(name)}]"]
        return [
            self.inner.setdefault(column.sql, f"array_{len(self.inner)}")
            if column.is_list
            else f"[{self.inner.setdefault(text_sql(column.text), f'text_{len(self.inner)}')}]"
            for column in found
        ]
