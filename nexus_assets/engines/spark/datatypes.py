"""How DuckDB's types are held in Spark and in Parquet."""

from collections.abc import Iterable, Mapping

from nexus_assets.engines.protocol import EngineError
from nexus_assets.quoting import quote

Columns = Mapping[str, str]
"""DuckDB's type by column name."""

NULL = '"NULL"'
INTEGERS = frozenset(["TINYINT", "SMALLINT", "INTEGER", "BIGINT", "HUGEINT"])

_SAME = {
    NULL: "void",
    "BOOLEAN": "boolean",
    "TINYINT": "tinyint",
    "SMALLINT": "smallint",
    "INTEGER": "int",
    "BIGINT": "bigint",
    "FLOAT": "float",
    "DOUBLE": "double",
    "VARCHAR": "string",
    "BLOB": "binary",
    "DATE": "date",
    "TIMESTAMP": "timestamp_ntz",
    "TIMESTAMP WITH TIME ZONE": "timestamp",
}
# Spark lacks these. Each has a type to be held in, and the DuckDB expression that leads there.
_STAND_INS = {
    "HUGEINT": ("decimal(38,0)", "cast({} as decimal(38, 0))"),
    "UBIGINT": ("decimal(20,0)", "cast({} as decimal(20, 0))"),
    "UINTEGER": ("bigint", "cast({} as bigint)"),
    "UHUGEINT": ("string", "'0x' || lpad(hex({}), 32, '0')"),
    "JSON": ("string", "cast({} as varchar)"),
    "UUID": ("string", "cast({} as varchar)"),
}


def spark_type(kind: str) -> str:
    """The Spark type that holds a DuckDB type's values."""
    if kind in _STAND_INS:
        return _STAND_INS[kind][0]
    if kind in _SAME:
        return _SAME[kind]
    if kind.endswith("[]") and kind[:-2] not in _STAND_INS:
        return f"array<{spark_type(kind[:-2])}>"
    if kind.startswith("DECIMAL") and kind.endswith(")"):
        return kind.lower()
    raise EngineError(f"a value of type {kind} cannot be held in Spark. Cast it, or take a part of it.")


def outward(sql: str, kind: str) -> str:
    """A DuckDB expression for a value as Spark holds it."""
    return _STAND_INS[kind][1].format(sql) if kind in _STAND_INS else sql


def select_outward(columns: Columns) -> str:
    return ", ".join(f"{outward(quote(name), kind)} as {quote(name)}" for name, kind in columns.items())


def select_inward(columns: Columns) -> str:
    """A DuckDB select list that gives Spark's values their own types back."""
    return ", ".join(f"cast({quote(name)} as {kind}) as {quote(name)}" for name, kind in columns.items())


def are_alike(kinds: Iterable[str]) -> bool:
    """Whether both engines bring values of these types to a common type in the same way."""
    known = set(kinds) - {NULL}
    return known <= INTEGERS | {"DOUBLE"} or len(known) == 1


def spark_name(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def spark_text(text: str) -> str:
    """A constant. Anything but plain characters goes as bytes, which no setting of Spark's can reinterpret."""
    if text.isascii() and text.isprintable() and not {"'", "\\", "$"} & set(text):
        return f"'{text}'"
    return f"cast(x'{text.encode().hex()}' as string)"
