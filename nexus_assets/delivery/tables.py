"""What is delivered, and how a row is recognised in the destination."""

from collections.abc import Mapping
from dataclasses import dataclass

from nexus_assets.fingerprints import fingerprint
from nexus_assets.quoting import quote

# Every build sets it anew, which would make every row a changed one.
_NOT_COMPARED = "_last_calculated"


@dataclass(frozen=True)
class ResultTable:
    """A result table, or the part of it that a destination may see."""

    name: str
    select: str
    columns: Mapping[str, str]
    """DuckDB's types, by name."""

    @property
    def row_digest(self) -> str:
        """An expression for 63 bits of the MD5 of a row. Nulls leave no trace, so a new column changes few rows."""
        cells = (
            f"chr(31) || '{fingerprint(name, kind)[:4]}' || {quote(name)}::varchar"
            for name, kind in sorted(self.columns.items())
            if name != _NOT_COMPARED
        )
        return f"(md5_number_lower(concat('', {', '.join(cells)})) >> 1)::bigint"


@dataclass(frozen=True)
class Delivered:
    """What a delivery did to one table. A changed row is both removed and written."""

    table: str
    rows: int
    written: int
    removed: int
