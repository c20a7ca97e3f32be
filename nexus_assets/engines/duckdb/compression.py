"""Name each stored column's compression, which spares DuckDB from trying every method on every row."""

import re
from collections.abc import Mapping

from duckdb import DuckDBPyConnection

from nexus_assets.quoting import quote
from nexus_assets.sources.shapes import LABELS

# The first whose type and name fit a column is its method.
_METHODS = (
    # Mostly null, which DuckDB's own choice stores in no space at all.
    ("VARCHAR", "spelling|natural_id|properties|event_description", None),
    ("VARCHAR", "|".join([*LABELS, "primary_source", "strength", "rank", "path"]), "dictionary"),
    ("VARCHAR", ".*", "fsst"),
    # Neighbouring rows share these.
    (r"INTEGER|UHUGEINT|BOOLEAN|ENUM\(.*\)", "input_key|source|.*record_key|is_.*", "rle"),
    # These would shrink too little to pay for it.
    (r"ENUM\(.*\)", ".*", "uncompressed"),
    ("TIMESTAMP", ".*_(seen|updated|confirmed)_at", "uncompressed"),
    ("TIMESTAMP|BIGINT", ".*", "bitpacking"),
)


def create_compressed(db: DuckDBPyConnection, name: str, columns: Mapping[str, str], select: str) -> None:
    """A new table with these columns and types, holding a query's rows."""
    db.execute(f"create table {name} ({', '.join(_definition(*each) for each in columns.items())})")
    db.execute(f"insert into {name} {select}")


def _definition(column: str, kind: str) -> str:
    for kinds, names, method in _METHODS:
        if re.fullmatch(kinds, kind, re.DOTALL) and re.fullmatch(names, column, re.DOTALL):
            return f"{quote(column)} {kind} using compression {method}" if method else f"{quote(column)} {kind}"
    return f"{quote(column)} {kind}"
