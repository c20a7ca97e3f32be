"""Filters on the warehouse's integer keys and times."""

from collections.abc import Iterable
from datetime import datetime

from nexus_assets.quoting import literals


def among(keys: Iterable[int]) -> str:
    """The right side of `column in ...`. DuckDB pushes a subquery's keys into the scan, and a plain list's not."""
    # One text constant is parsed far more quickly than thousands of numbers.
    return f"(select unnest('{list(keys)}'::bigint[]))"


def among_times(times: Iterable[datetime | None]) -> str:
    return f"(select unnest([{literals(set(times))}]::timestamp[]))"


def among_texts(texts: Iterable[str]) -> str:
    """A single text is compared in the scan, which is quicker than any join."""
    texts = list(texts)
    return f"({literals(texts)})" if len(texts) == 1 else f"(select unnest([{literals(texts)}]::varchar[]))"
