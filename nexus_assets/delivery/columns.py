"""The name, type and value that a result's column has in another database."""

import re
from dataclasses import dataclass

from sqlglot import exp

from nexus_assets.fingerprints import fingerprint
from nexus_assets.quoting import quote

_LONGEST_NAME_BYTES = 63
# DuckDB's types, and the one that each is sent as. A decimal stays as it is, and the rest are sent as text.
_SENT_AS = {
    "BOOLEAN": "BOOLEAN",
    "U?(TINYINT|SMALLINT|INTEGER)|BIGINT": "BIGINT",
    "UBIGINT|HUGEINT": "DECIMAL(38,0)",
    "FLOAT|DOUBLE": "DOUBLE",
    "DATE": "DATE",
    "TIMESTAMP.*": "TIMESTAMP",
    r"VARCHAR\[\]": "VARCHAR[]",
    r"JSON|.*\]|(STRUCT|MAP).*": "JSON",
}
# Where sqlglot's own translation would lose something.
_DECLARED_AS = {
    "postgres": {"TIMESTAMP": "timestamp"},
    "mysql": {"VARCHAR": "longtext character set utf8mb4 collate utf8mb4_bin", "TIMESTAMP": "datetime(6)"},
    "sqlite": {"JSON": "text", "DATE": "text", "TIMESTAMP": "text", "DECIMAL": "numeric"},
}


@dataclass(frozen=True)
class Column:
    name: str
    type: str
    """As the destination declares it."""
    value: str
    """A DuckDB expression over the result table."""


def column_for(name: str, kind: str, dialect: str) -> Column:
    other = kind if kind.startswith("DECIMAL") else "VARCHAR"
    sent = next((sent for pattern, sent in _SENT_AS.items() if re.fullmatch(pattern, kind)), other)
    if sent == "VARCHAR[]" and dialect not in ("postgres", "duckdb"):
        sent = "JSON"
    declared = _DECLARED_AS.get(dialect, {}).get(sent.partition("(")[0])
    declared = declared or exp.DataType.build(sent, dialect="duckdb").sql(dialect)
    return Column(_shortened(name), declared, _value(quote(name), sent, dialect))


def _value(column: str, sent: str, dialect: str) -> str:
    if sent == "JSON":
        return f"to_json({column})::varchar"
    if sent == "DOUBLE" and dialect == "mysql":
        return f"if(isfinite({column}), {column}::double, null)"
    if dialect == "sqlite" and sent.startswith(("DATE", "TIMESTAMP", "DECIMAL")):
        return f"{column}::{sent}::varchar"
    if dialect == "postgres" and sent == "VARCHAR":
        return _without_nul(f"{column}::varchar")
    if dialect == "postgres" and sent == "VARCHAR[]":
        return f"list_transform({column}, lambda item: {_without_nul('item')})"
    return f"{column}::{sent}"


def _without_nul(text: str) -> str:
    """PostgreSQL cannot store the character, and one such value must not stop every delivery."""
    return f"if(contains({text}, chr(0)), replace({text}, chr(0), chr(65533)), {text})"


def _shortened(name: str) -> str:
    if len(name.encode()) <= _LONGEST_NAME_BYTES:
        return name
    return f"{name.encode()[: _LONGEST_NAME_BYTES - 9].decode(errors='ignore')}_{fingerprint(name)[:8]}"
