"""Name each stored column's compression, which spares DuckDB from trying every method on every row."""

from collections.abc import Mapping

from duckdb import DuckDBPyConnection

from nexus_assets.quoting import quote

_METHODS = {
    "label": "dictionary",
    "varchar": "fsst",
    # These number inputs, runs and records, or are flags, so neighbouring rows share them.
    **dict.fromkeys(("integer", "uhugeint", "boolean"), "rle"),
    **dict.fromkeys(("bigint", "timestamp"), "bitpacking"),
    # It would shrink too little to pay for it.
    "enum": "uncompressed",
}
"""By type. DuckDB chooses for any other, such as `sparse` text, which it stores in next to no space."""


def create_compressed(
    db: DuckDBPyConnection, name: str, columns: Mapping[str, str], select: str, declared: Mapping[str, str]
) -> None:
    """A new table with these columns and types, holding a query's rows."""
    definitions = []
    for column, kind in columns.items():
        stored_as = "enum" if kind.startswith("ENUM(") and kind.endswith(")") else kind.lower()
        if stored_as == "varchar" and declared.get(column) in ("label", "sparse"):
            stored_as = declared[column]
        method = f" using compression {_METHODS[stored_as]}" if stored_as in _METHODS else ""
        definitions.append(f"{quote(column)} {kind}{method}")
    db.execute(f"create table {name} ({', '.join(definitions)})")
    db.execute(f"insert into {name} {select}")
