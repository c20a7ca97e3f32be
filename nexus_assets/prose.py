"""Counts and lists, as messages write them."""

from collections.abc import Sequence

MOST_NAMED = 8
"""A longer list of files, settings or traits ends in a count of the rest."""


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(names: Sequence[str], most: int = MOST_NAMED) -> str:
    return some_of(names[:most], len(names))


def some_of(shown: Sequence[str], total: int) -> str:
    """`a, b and 3 more`."""
    return ", ".join(shown) + (f" and {total - len(shown):,} more" if total > len(shown) else "")
