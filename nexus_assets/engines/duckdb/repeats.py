"""Find the numbers that occur more than once. NumPy sorts integers several times as fast as DuckDB groups them."""

import numpy as np
from duckdb import DuckDBPyConnection


def repeats(db: DuckDBPyConnection, buckets: str) -> np.ndarray:
    """Each number that a query's one column holds more than once."""
    [column] = db.sql(buckets).fetchnumpy().values()
    numbers = np.asarray(column)
    numbers.sort()
    is_again = numbers[1:] == numbers[:-1]
    is_again[1:] &= ~is_again[:-1]
    return numbers[1:].compress(is_again)
