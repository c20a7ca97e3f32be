"""Built-in readers for formats whose meaning is known, so that they need no mapping."""

from collections.abc import Sequence
from zoneinfo import ZoneInfo

from duckdb import DuckDBPyConnection

from nexus_assets.config.project import Project
from nexus_assets.sources.connectors.conversations import conversation_rows, stage_conversations
from nexus_assets.sources.connectors.gmail import read_messages
from nexus_assets.sources.connectors.segment import read_calls
from nexus_assets.sources.feeds import Feed, matching_entries
from nexus_assets.sources.formats.batches import File
from nexus_assets.sources.places import fetch
from nexus_assets.sources.shapes import select_shape


def read_connector(db: DuckDBPyConnection, project: Project, feed: Feed, files: Sequence[File]) -> dict[str, str]:
    """Parse files of one source's connector into `scratch`, and give a SELECT for each shape they fill."""
    source = feed.source
    if source.connector == "segment":
        return read_calls(db, source, files)
    if source.connector == "gmail":
        found = read_messages(files, source.encoding, ZoneInfo(source.timezone))
        return conversation_rows(stage_conversations(db, found), project.settings)
    return _read_calendars(db, project, feed, files)


def _read_calendars(db: DuckDBPyConnection, project: Project, feed: Feed, files: Sequence[File]) -> dict[str, str]:
    # The iCalendar libraries are slow to import.
    from nexus_assets.sources.connectors.calendar import read_meetings

    # The feed's other files may move or cancel the meetings in these.
    wanted, sizes = {file.name: file for file in files}, dict[int, int]()
    entries = matching_entries(project, feed.locations, feed.name)
    every = [wanted.get(entry.path) or fetch(db, project, -1, entry) for entry in entries]
    found = read_meetings(every, feed.source.encoding, ZoneInfo(feed.source.timezone), sizes)
    table = stage_conversations(db, (each for each in found if each[0] >= 0))
    # A file whose meetings a later export repeats has lost no rows, and must not hold the build.
    counts = ", ".join(f"({file.key}, {sizes[file.key]})" for file in files)
    columns = select_shape("row_counts", {"input_key": "input_key", "row_count": "size"})
    row_counts = f"select {columns} from (values {counts}) as sizes (input_key, size)"
    return conversation_rows(table, project.settings) | {"row_counts": row_counts}
