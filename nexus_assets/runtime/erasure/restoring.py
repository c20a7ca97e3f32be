"""The warehouse knows the erasures that it has seen, so a lost or outdated `suppressions.json` brings nobody back."""

from contextlib import suppress

from duckdb import CatalogException, DuckDBPyConnection

from nexus_assets.config.project import Project
from nexus_assets.engines.access import erasures_seen
from nexus_assets.engines.publishing import Notify
from nexus_assets.errors import NexusError
from nexus_assets.identity.suppressions import Suppressions, read_suppressions, write_suppressions


def restore_suppressions(db: DuckDBPyConnection, project: Project, notify: Notify) -> None:
    """Put back into the file whatever it lacks. The caller holds the writer lock."""
    if not (seen := erasures_seen(db)):
        return
    listed, kept = read_suppressions(project), _kept_list(db)
    if listed is None or not seen.issubset(listed.entries):
        if kept is None or (listed and listed.salt != kept.salt):
            cause = "it is missing or is another list, and those erased would come back. Restore it from a backup."
            advice = " To have it written again from the warehouse, move it away." if kept else ""
            raise NexusError(cause + advice, place=project.suppressions.name)
        write_suppressions(project, (listed or kept).plus(seen, kept.erased_types, kept.other_types))
        notify(f"{project.suppressions.name} lacked some erasures, which the warehouse has put back.")
    elif not listed.erased_types and not listed.other_types:
        # A list from before format 3 names no types, so any of those that the warehouse has may have been erased.
        types = db.execute("select distinct entity_type, identifier_type from work.identifiers").fetchall()
        write_suppressions(project, listed.plus([], types))


def refuse_other_suppressions(db: DuckDBPyConnection, project: Project) -> None:
    """For a run that may write nothing, and so can neither restore the list nor finish an erasure."""
    listed = read_suppressions(project)
    if erasures_seen(db) != set(listed.entries if listed else ()):
        cause = "it is not the list that the results were built with. Run `nexus build` first."
        raise NexusError(cause, place=project.suppressions.name)


def _kept_list(db: DuckDBPyConnection) -> Suppressions | None:
    """The salt and the types. None before format 3, which kept only the hashes."""
    with suppress(CatalogException):
        [(salt,)] = db.execute("select salt from work.salt").fetchall()
        types = "select entity_type, identifier_type from work.listed_types where has_erasures = ?"
        erased, others = (db.execute(types, [flag]).fetchall() for flag in (True, False))
        return Suppressions(salt=salt, erased_types=erased, other_types=others, hashes={})
    return None
