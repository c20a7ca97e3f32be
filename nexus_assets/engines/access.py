"""The two ways into a project's warehouse: read the results, or write the next ones."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from importlib.util import find_spec

import duckdb

from nexus_assets.config.project import Project
from nexus_assets.engines.formats import refuse_newer
from nexus_assets.engines.protocol import STORE_POINTER, Engine, Reader
from nexus_assets.engines.publishing import Notify, attach_read_only, open_draft, write_ahead_log
from nexus_assets.errors import NexusError
from nexus_assets.identity.suppressions import Kind, read_suppressions


def is_built(project: Project) -> bool:
    if project.database.exists() or not _is_on_spark(project):
        return project.database.exists()
    from nexus_assets.engines.spark.store import has_version, store_of

    return has_version(store_of(project))


def needs_repair(project: Project) -> bool:
    """Whether a program that wrote to the results crashed and left its log, or views lead to the wrong Parquet."""
    if _is_on_spark(project):
        from nexus_assets.engines.spark.results import has_current_views

        if not has_current_views(project):
            return True
    return write_ahead_log(project.database).exists()


def open_results(project: Project) -> duckdb.DuckDBPyConnection:
    """A read-only connection to the latest results. It goes on seeing them while later runs publish.

    Results that still hold someone who has been erased are refused.
    """
    with ExitStack() as unless_returned:
        db = unless_returned.enter_context(open_warehouse(project))
        if is_erasure_unfinished(db, project):
            raise NexusError(
                f"{project.suppressions.name} lists someone whom the results still hold. "
                "If an erasure is under way, wait for it. Otherwise run `nexus build`, which finishes it."
            )
        unless_returned.pop_all()
    return db


def is_erasure_unfinished(db: duckdb.DuckDBPyConnection, project: Project) -> bool:
    listed = read_suppressions(project)
    return listed is not None and not erasures_seen(db).issuperset(listed.entries)


def erasures_seen(db: duckdb.DuckDBPyConnection) -> set[tuple[Kind, str]]:
    """The entries of the suppression list that these results were built with."""
    try:
        return set(db.execute("select kind, hash from work.suppressions").fetchall())
    except duckdb.CatalogException:
        return set()


def open_warehouse(project: Project, notify: Notify | None = None) -> duckdb.DuckDBPyConnection:
    """Like `open_results`, but it does not refuse an unfinished erasure. It is for a run, which may finish one."""
    if not is_built(project):
        raise NexusError(f"{project.root} has not been built yet. Run `nexus build`.")
    db = attach_read_only(project.database, notify) if project.database.exists() else None
    if db is None or _leads_to_parquet(db):
        from nexus_assets.engines.spark.results import open_store

        db = open_store(project, db)
    try:
        refuse_newer(format_version(db), project.database)
    except BaseException:
        db.close()
        raise
    return db


def reader_of(results: duckdb.DuckDBPyConnection) -> Reader:
    """For checking what `open_results` gives."""
    from nexus_assets.engines.duckdb.reader import DuckReader

    return DuckReader(results)


def format_version(db: duckdb.DuckDBPyConnection) -> int:
    try:
        return int(db.execute("select version from work.format").fetchall()[0][0])
    except duckdb.CatalogException:
        raise NexusError("nexus.duckdb was not written by Nexus. Move it away to build here.") from None


def open_engine(project: Project, *, is_preview: bool = False) -> AbstractContextManager[Engine]:
    """An engine on a draft of the results. The caller holds the writer lock. A preview changes no file outside it."""
    return _open_spark(project) if _is_on_spark(project) else _open_duckdb(project, is_preview)


@contextmanager
def _open_duckdb(project: Project, is_preview: bool) -> Iterator[Engine]:
    from nexus_assets.engines.duckdb.engine import DuckEngine

    with open_draft(project, uses_spare=not is_preview) as draft, closing(DuckEngine(project, draft)) as engine:
        if not _leads_to_parquet(engine.db):
            yield engine
            return
        from nexus_assets.engines.spark.moving import bring_back
        from nexus_assets.engines.spark.store import leave

        store = bring_back(project, engine)
        yield engine
        is_published = not draft.path.exists()
        if is_published:
            leave(project, store)


def _open_spark(project: Project) -> AbstractContextManager[Engine]:
    if project.settings.dbt:
        raise NexusError("nexus.yaml: dbt runs only on DuckDB. Remove either dbt or engine.")
    if find_spec("pyspark") is None:
        raise NexusError('nexus.yaml: Spark is not installed. Run `pip install ".[spark]"` in the Nexus folder.')
    from nexus_assets.engines.spark.engine import open_spark_engine

    return open_spark_engine(project)


def _is_on_spark(project: Project) -> bool:
    return project.settings.engine.type == "spark"


def _leads_to_parquet(db: duckdb.DuckDBPyConnection) -> bool:
    found = f"select 1 from duckdb_tables() where schema_name || '.' || table_name = '{STORE_POINTER}'"
    return bool(db.execute(found).fetchall())
