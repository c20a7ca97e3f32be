"""When a value names no entity, offer those that a search for it finds."""

from duckdb import DuckDBPyConnection

from nexus_assets.api.finding import Match, find, find_all
from nexus_assets.api.paging import Window
from nexus_assets.api.searching import search
from nexus_assets.config.project import Project
from nexus_assets.errors import NexusError

_MOST_OFFERS = 3


def find_or_offer(db: DuckDBPyConnection, project: Project, *values: str) -> list[Match]:
    """The entity that each value names. The error covers every value that names none, or several."""
    matches, problems = [], []
    for value in values:
        try:
            matches.append(find(db, project, value))
        except NexusError as error:
            problems.append(f"{error}{_offers(db, project, value)}")
    if problems:
        raise NexusError(" ".join(problems))
    return matches


def _offers(db: DuckDBPyConnection, project: Project, value: str) -> str:
    if not value.strip() or find_all(db, project, value):
        return ""
    hits, _ = search(db, project, value, None, Window(_MOST_OFFERS))
    offers = " or ".join(f"{hit.entity.label!r} ({hit.entity.entity_id})" for hit in hits)
    rest = f" `nexus search` lists all {hits.total:,}." if hits.total > len(hits) else ""
    return f" Did you mean {offers}?{rest}" if hits else ""
