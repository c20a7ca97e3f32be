"""What the three limits have in common."""

from nexus_assets.prose import listed
from nexus_assets.runtime.comparison import Comparison

FEWEST = 20
"""Fewer lost or rejected rows than this, or fewer changed entities, hold no build."""


def is_past(limit: float, count: int, total: int) -> bool:
    return count >= FEWEST and count > limit * total


def settings_note(comparison: Comparison, source: str, *sections: str) -> str:
    """A sentence that names the changed settings of a source and of some other sections, if there are any."""
    starts = (f"sources.{source}.", *(f"{section}." for section in sections))
    places = [place for place in comparison.settings if f"{place}.".startswith(starts)]
    return f" Changed in nexus.yaml: {listed(places)}." if places else ""
