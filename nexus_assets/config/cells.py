"""How a mapping in `nexus.yaml` says where a value comes from."""

from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from nexus_assets.config.section import Section, Texts, as_list


class Cell(Section):
    """Where a value comes from: exactly one of `column`, `value`, `sql`, `any`, `all` and `each`."""

    column: str | None = None
    """A column of the file. Nested fields are named with dots; `_file` is the file's name."""
    value: str | None = None
    """A constant."""
    sql: str | None = None
    """A DuckDB expression over the file's columns, which are text."""
    any: Texts = ()
    """Other spellings of one column, for exports that differ. The first that a file has is read."""
    all: "tuple[Column, ...]" = ()
    """The parts of a composite identifier, which is present only when every part is."""
    each: Texts = ()
    """Columns in which every value is a different entity, such as an issue's watchers."""
    split: Annotated[str, Field(min_length=1)] | None = None
    """The separator, when one cell holds several identifiers."""

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns that it names outright."""
        return (self.column,) if self.column else self.any or self.each

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        origins = (self.column, self.value, self.sql, self.any or None, self.all or None, self.each or None)
        if sum(origin is not None for origin in origins) != 1:
            raise ValueError("give exactly one of column, value, sql, any, all and each")
        if self.all and self.split:
            raise ValueError("a composite cannot be split")
        return self


def _bare_text_is(key: str) -> BeforeValidator:
    def expand(given: Any) -> Any:
        if isinstance(given, list):
            raise ValueError(f"give one {key} here, not a list")
        return {key: given} if isinstance(given, str) else given

    return BeforeValidator(expand, json_schema_input_type=str | Cell)


def _is_single(cell: Cell) -> Cell:
    if cell.all or cell.each or cell.split:
        raise ValueError("all, each and split go with identifiers; here give column, value or sql")
    return cell


def _is_trait(cell: Cell) -> Cell:
    return cell if cell.each else _is_single(cell)


def _bare_boolean_is_a_value(given: Any) -> Any:
    word = str(given).lower()
    return {"value": word} if word in ("true", "false") else given


Column = Annotated[Cell, _bare_text_is("column"), AfterValidator(_is_single)]
Label = Annotated[Cell, _bare_text_is("value"), AfterValidator(_is_single)]
Flag = Annotated[Column, BeforeValidator(_bare_boolean_is_a_value, json_schema_input_type=bool | str | Cell)]
Trait = Annotated[Cell, _bare_text_is("column"), AfterValidator(_is_trait)]
Columns = Annotated[tuple[Column, ...], BeforeValidator(as_list, json_schema_input_type=Column | list[Column])]
_Identifier = Annotated[Cell, _bare_text_is("column")]
Identifiers = Annotated[
    tuple[_Identifier, ...],
    Field(min_length=1),
    BeforeValidator(as_list, json_schema_input_type=_Identifier | list[_Identifier]),
]
