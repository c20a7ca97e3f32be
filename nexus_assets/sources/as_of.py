"""The time that a mapping's `as_of` gives to a file."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from nexus_assets.config.sources import Mapping
from nexus_assets.errors import NexusError
from nexus_assets.sources.file_order import year_first_date

_CODES = {"%Y": r"\d{4}", "%b": "[A-Za-z]{3}", "%B": "[A-Za-z]+", "%j": r"\d{3}"}


def file_time(mapping: Mapping, path: str, timezone: str) -> datetime | None:
    """In UTC. A snapshot with no `as_of` is dated by the year-first date in its path, and any time after that."""
    if not mapping.as_of:
        found = None
        if mapping.snapshot and (parts := year_first_date(path)):
            with suppress(ValueError):
                found = datetime(*parts)  # type: ignore[arg-type]
    elif "%" not in mapping.as_of:
        found = datetime.fromisoformat(mapping.as_of)
    elif not (found := _find(mapping.as_of, path)):
        raise NexusError(f"the file's name holds no date like as_of: {mapping.as_of!r}", place=path)
    if found is None:
        return None
    return found.replace(tzinfo=found.tzinfo or ZoneInfo(timezone)).astimezone(UTC).replace(tzinfo=None)


def _find(pattern: str, path: str) -> datetime | None:
    """The last date in a path, so that the file's name outranks its folders'."""
    pieces = re.findall(r"%.|.", pattern.strip("*"))
    regex = "".join(
        f"({_CODES.get(piece, '[0-9]{1,2}')})" if piece[1:] else ".*?" if piece == "*" else re.escape(piece)
        for piece in pieces
    )
    codes = " ".join(piece for piece in pieces if piece[1:])
    for match in reversed(list(re.finditer(rf"(?:(?<!\d)|(?!\d)){regex}", path, re.IGNORECASE))):
        with suppress(ValueError, re.error):
            return datetime.strptime(" ".join(match.groups()), codes)
    return None
