"""A DuckDB database in memory, set up to run the files of `sql/matching`."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache, wraps
from inspect import signature
from string import Template
from typing import Any

import duckdb
import pyarrow as pa
from anyascii import anyascii
from duckdb.func import FunctionNullHandling, PythonUDFType

from nexus_assets import vocabulary
from nexus_assets.identity.names import SPECIAL_WORDS
from nexus_assets.matching import people, spelling
from nexus_assets.matching.fields import Field
from nexus_assets.packaged import packaged
from nexus_assets.quoting import Scalar, literal, literals

_KINDS = (
    *("given_name", "middle_name", "family_name", "generation", "person_name", "organization_name", "date", "gender"),
    *("address", "postal_code", "email", "phone", "domain", "code", "text"),
)
# What forms and databases put where a date is missing.
_FILLER_DATES = ("0001-01-01", "1753-01-01", "1899-12-30", "1899-12-31", "1900-01-01", "1970-01-01", "9999-12-31")
_PLACEHOLDERS = {
    *(vocabulary.PLACEHOLDERS - {"nan", "guest", "true", "false"}),
    *vocabulary.FILLER_EMAILS,
    *vocabulary.FILLER_PHONES,
    *_FILLER_DATES,
    *("n a", "tbd"),
}
_FUNCTIONS: dict[str, tuple[Callable[..., Any], str]] = {
    "ascii_of": (anyascii, "varchar"),
    "date_of": (spelling.date_of, "varchar"),
    "address_of": (spelling.address_of, "varchar"),
    "domain_of": (spelling.domain_of, "varchar"),
    "organization_of": (spelling.organization_of, "varchar"),
    "name_parts_of": (people.name_parts_of, "struct(part varchar, text varchar)[]"),
    "given_name_level": (people.given_name_level, "varchar"),
    "family_name_level": (people.family_name_level, "varchar"),
}


@contextmanager
def prepared(db: duckdb.DuckDBPyConnection, fields: list[Field]) -> Iterator[None]:
    """Adds the types, small tables and functions that the scripts take as given."""
    db.execute(f"create type field_kind as enum ({literals(_KINDS)})")
    db.execute(f"create type field_name as enum ({literals(field.field for field in fields)})")
    db.execute("""
        create table fields (
            field field_name, kind field_kind, role varchar, name_part varchar, is_place boolean, is_slow boolean
        )""")
    db.execute(f"insert into fields values {', '.join(f'({literals(field)})' for field in fields)}")
    lists = {
        "special_words": SPECIAL_WORDS,
        "placeholders": _PLACEHOLDERS,
        "role_mailboxes": vocabulary.ROLE_MAILBOXES,
        "common_family_names": people.COMMON_FAMILY_NAMES,
    }
    for name, words in lists.items():
        db.execute(f"create table {name} as select unnest([{literals(words)}]) as word")
    for name, (function, result_type) in _FUNCTIONS.items():
        _add_function(db, name, function, result_type)
    try:
        yield
    finally:
        # Functions belong to DuckDB's process, and would outlast this database.
        for name in _FUNCTIONS:
            db.remove_function(name)


def run_script(db: duckdb.DuckDBPyConnection, name: str, constants: Mapping[str, Scalar]) -> None:
    db.execute(Template(_text(name)).safe_substitute({key: f"({literal(value)})" for key, value in constants.items()}))


@cache
def _text(name: str) -> str:
    return (packaged("sql") / "matching" / f"{name}.sql").read_text(encoding="utf-8")


def _add_function(db: duckdb.DuckDBPyConnection, name: str, function: Callable[..., Any], gives: str) -> None:
    """A function of texts, called from SQL a column at a time."""
    result_type = db.sql(f"select cast(null as {gives})").to_arrow_table().schema.types[0]

    @wraps(function)
    def on_columns(*columns: pa.ChunkedArray) -> pa.Array:
        return pa.array(map(function, *(column.to_pylist() for column in columns)), result_type)

    arguments: list[Any] = ["varchar"] * len(signature(function).parameters)
    db.create_function(
        name, on_columns, arguments, gives, type=PythonUDFType.ARROW, null_handling=FunctionNullHandling.SPECIAL
    )
