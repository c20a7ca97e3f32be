"""Built-in readers for formats whose meaning is known, so that they need no mapping."""

from collections.abc import Mapping

from duckdb import DuckDBPyConnection

from nexus_assets.config.project import Project
from nexus_assets.sources.connectors.conversations import conversation_rows, stage_conversations
from nexus_assets.sources.connectors.gmail import read_messages
from nexus_assets.sources.connectors.segment import read_calls
from nexus_assets.sources.feeds import Input, open_inputs


def read_connector(db: DuckDBPyConnection, project: Project, inputs: Mapping[int, Input]) -> dict[str, str]:
    """Parse files of one source's connector into `scratch`, and give a SELECT for each shape they fill."""
    source = next(iter(inputs.values())).feed.source
    files = open_inputs(db, project, inputs)
    if source.connector == "segment":
        return read_calls(db, source, files)
    if source.connector == "gmail":
        return conversation_rows(stage_conversations(db, source, files, read_messages), project.settings)

    # The iCalendar libraries are slow to import.
    from nexus_assets.sources.connectors.calendar import read_meetings

    table = stage_conversations(db, source, files, read_meetings, is_streamed=False)
    return conversation_rows(table, project.settings)
