"""Find the numbers that occur more than once. NumPy sorts integers several times as fast as DuckDB groups them."""

import numpy as np


def repeats(numbers: np.ndarray) -> np.ndarray:
    """Each number that the array holds more than once. The array is sorted in place."""
    numbers.sort()
    is_again = numbers[1:] == numbers[:-1]
    is_again[1:] &= ~is_again[:-1]
    return numbers[1:].compress(is_again)
