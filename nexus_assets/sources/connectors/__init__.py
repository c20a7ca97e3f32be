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


def read_connector(db: DuckDBPyConnection, project: Project, feed: Feed, files: Sequence[File]) -> dict[str, str]:
    """Parse files of one source's connector into `scratch`, and give a SELECT for each shape they fill."""
    source = feed.source
    if source.connector == "segment":
        return read_calls(db, source, files)
    if source.connector == "gmail":
        found = read_messages(files, source.encoding, ZoneInfo(source.timezone))
    else:
        # The iCalendar libraries are slow to import.
        from nexus_assets.sources.connectors.calendar import read_meetings

        # The feed's other files may move or cancel the meetings in these.
        wanted = {file.name: file for file in files}
        entries = matching_entries(project, feed.locations, feed.name)
        every = [wanted.get(entry.path) or fetch(db, project, -1, entry) for entry in entries]
        found = (each for each in read_meetings(every, source.encoding, ZoneInfo(source.timezone)) if each[0] >= 0)
    return conversation_rows(stage_conversations(db, found), project.settings)
