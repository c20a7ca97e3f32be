"""Offer the rows of a run's files to DuckDB as `incoming.<shape>`."""

from collections import defaultdict
from collections.abc import Mapping

from duckdb import DuckDBPyConnection

from nexus_assets.config.project import Project
from nexus_assets.sources.feeds import Input
from nexus_assets.sources.reading import read_feed
from nexus_assets.sources.scratch import drop_tables, tables_in
from nexus_assets.sources.shapes import SHAPES, select_shape


def select_incoming(db: DuckDBPyConnection, project: Project, inputs: Mapping[int, Input]) -> dict[str, str]:
    """One SELECT for each shape, over all the feeds."""
    feeds: dict[str, dict[int, Input]] = defaultdict(dict)
    for key, each in inputs.items():
        feeds[each.feed.name][key] = each
    parts: dict[str, list[str]] = {shape: [] for shape in SHAPES}
    still_read: set[str] = set()
    for batch in feeds.values():
        for shape, select in read_feed(db, project, batch).items():
            parts[shape].append(select)
            still_read.update(tables_in(select))
        drop_tables(db, keep=still_read)
    return {
        shape: " union all ".join(selects) or f"select {select_shape(shape, {})} where false"
        for shape, selects in parts.items()
    }
