"""Tell by a file's first lines whether a connector reads it."""

import re
from itertools import islice
from pathlib import Path

from nexus_assets.sources.connectors.gmail import MBOX_SEPARATOR
from nexus_assets.sources.connectors.streams import is_json, opened
from nexus_assets.sources.formats.batches import File

_TABLES = (".csv", ".tsv", ".xlsx", ".xls", ".parquet")
_BY_ENDING = {".mbox": "gmail", ".ics": "google_calendar"}
# JSON is a connector's when it has every one of its marks.
_MARKS = {
    "gmail": (rb'"threadId"\s*:', rb'"(payload|raw)"\s*:'),
    "google_calendar": (rb'"kind"\s*:\s*"calendar#events?"|"iCalUID"\s*:',),
    "segment": (
        rb'"type"\s*:\s*"(identify|track|page|screen|group|alias)"',
        rb'"(userId|anonymousId|anonymous_id|messageId)"\s*:',
    ),
}


def connector_for(path: Path) -> str | None:
    """The name of the connector, or None for an ordinary table."""
    file = File(0, str(path), path)
    ending = file.suffix
    if ending in _TABLES or ending in _BY_ENDING:
        return _BY_ENDING.get(ending)
    with opened(file, None) as (first, lines):
        if MBOX_SEPARATOR.match(first):
            return "gmail"
        if first.upper().startswith(b"BEGIN:VCALENDAR"):
            return "google_calendar"
        start = b"".join(islice(lines, 500)) if is_json(first) else b""
    return next((name for name, marks in _MARKS.items() if all(re.search(m, start) for m in marks)), None)
