"""The `Engine` on Spark. A draft is a list of folders, and writing a table makes a new one."""

import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NoReturn
from uuid import uuid4

import duckdb
import pyarrow as pa
from filelock import FileLock
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.pandas.types import from_arrow_schema

from nexus_assets.config.project import Project
from nexus_assets.connecting import open_duckdb
from nexus_assets.engines.protocol import FOR_ONE_RUN, EngineError, Row, select_repeats
from nexus_assets.engines.publishing import attach_read_only, new_draft
from nexus_assets.engines.spark import store
from nexus_assets.engines.spark.components import find_components
from nexus_assets.engines.spark.datatypes import Columns, select_inward
from nexus_assets.engines.spark.frames import Frames
from nexus_assets.engines.spark.moving import take_over
from nexus_assets.engines.spark.outline import Outline, select_replaced
from nexus_assets.engines.spark.results import write_views
from nexus_assets.engines.spark.session import explained, open_session
from nexus_assets.engines.spark.store import Table, Version
from nexus_assets.engines.spark.syntax import table_name
from nexus_assets.engines.spark.tasks import on_whole_partition, read_share, share_out
from nexus_assets.errors import NexusError
from nexus_assets.sources.feeds import Input
from nexus_assets.sources.privacy import audience, make_folder
from nexus_assets.sources.shapes import SHAPES

_MOST_ROWS_GATHERED = 50_000_000

WRITTEN_OUT = (
    "entity_id_aliases",
    "entity_identifiers_to_entity_id",
    "entity_participants",
    "entity_states",
    "events",
    "identity_conflicts",
    "rejected_rows",
    "relationships",
    "resolution_log",
    "resolved_entity_traits",
    "states",
)
"""The views that are stored as Parquet too, for other tools. The rest cost more than most projects would gain."""

_KEY = "BIGINT"


@contextmanager
def open_spark_engine(project: Project) -> Iterator["SparkEngine"]:
    """The caller holds the project's writer lock. The store has its own, since a copy of the project may share it."""
    folder = store.store_of(project)
    make_folder(folder / "tables", audience(project))
    with ExitStack() as stack:
        stack.enter_context(FileLock(folder / "writer.lock"))
        published = {store.latest_version(folder).id} if store.has_version(folder) else set()
        stack.callback(_clear_up, folder, published)
        spark = stack.enter_context(open_session(project.settings.engine.master, project.private / "draft"))
        db = stack.enter_context(attach_read_only(project.database)) if project.database.exists() else None
        yield stack.enter_context(closing(SparkEngine(project, spark, *take_over(project, db))))


def _clear_up(folder: Path, published: set[str]) -> None:
    """The version before the latest stays too, for tools that read the files without a lease."""
    latest = {store.latest_version(folder).id} if store.has_version(folder) else set()
    # A run that published nothing takes away only its own files.
    store.clear_up(folder, published | latest if latest != published else store.version_ids(folder))


class SparkEngine:
    """See `Engine`."""

    def __init__(self, project: Project, spark: SparkSession, last: Version, origin: Path) -> None:
        self._project = project
        self._spark = spark
        self._origin = origin
        self._is_forgetting = False
        self._store = store.store_of(project)
        self._inherited = {table.folder for table in last.tables.values()}
        self._draft = Version(uuid4().hex, dict(last.tables), dict(last.views))
        self._outline = Outline(project, self._draft)
        self._frames = Frames(spark, self._store, self._draft, self._outline, project.settings.phone_region)

    def rows(self, select: str) -> list[Row]:
        return self._collect(select).fetchall()

    def fetch(self, select: str) -> pa.Table:
        return self._collect(select).to_arrow_table()

    def load(self, name: str, table: pa.Table) -> None:
        self._outline.db.register("loaded_rows", table)
        self._create_here(table_name(name), "select * from loaded_rows")
        self._outline.db.unregister("loaded_rows")

    @contextmanager
    def workspace(self, tables: Iterable[str]) -> Iterator[duckdb.DuckDBPyConnection]:
        spill = str(self._project.private / "draft" / "spill")
        with open_duckdb(preserve_insertion_order=False, temp_directory=spill) as db:
            for name in tables:
                [(count,)] = self.rows(f"select count(*) from {name}")
                if count > _MOST_ROWS_GATHERED:
                    raise EngineError(
                        f"on Spark, matching runs on the driver, and takes up to {_MOST_ROWS_GATHERED:,} values. "
                        f"{name} has {count:,}. Leave some fields out of `match`, or use DuckDB."
                    )
                db.register(name.rpartition(".")[2], self.fetch(f"select * from {name}"))
            yield db

    def columns(self, name: str) -> dict[str, str] | None:
        return self._outline.columns(table_name(name))

    def create_view(self, name: str, select: str) -> None:
        name = table_name(name)
        self._outline.translate(select, self._outline.columns_of(select))
        if name not in self._draft.views:
            self.drop(name)
        self._outline.add_view(name, select)
        self._draft.views[name] = select
        self._frames.invalidate(name)

    @explained()
    def create_table(self, name: str, select: str, types: Mapping[str, str] | None = None) -> None:
        columns = self._outline.columns_of(select)
        if self._outline.reads_tables(select):
            self._write(name, self._frames.query(select, columns), columns)
        else:
            self._create_here(table_name(name), select)

    @explained()
    def replace_rows(self, name: str, condition: str, select: str) -> None:
        columns = self._draft.tables[table_name(name)].columns
        self._outline.columns_of(select)
        self._write(name, self._frames.query(select_replaced(name, condition, select), columns), columns)

    def constrain(self, name: str, definitions: list[str]) -> None:
        """Parquet enforces nothing. The model's checks still run."""

    def handed_over(self) -> NoReturn:
        raise NexusError("dbt runs only on DuckDB. Remove either dbt or engine.", place="nexus.yaml")

    def drop(self, name: str) -> None:
        name = table_name(name)
        self._outline.drop(name)
        self._frames.invalidate(name)
        self._draft.views.pop(name, None)
        if (table := self._draft.tables.pop(name, None)) and table.folder not in self._inherited:
            shutil.rmtree(self._store / table.folder)

    @explained()
    def read_inputs(self, inputs: Mapping[int, Input]) -> None:
        tables = {
            shape: Table(store.new_folder(f"incoming.{shape}"), {name: kind.upper() for name, kind in columns.items()})
            for shape, columns in SHAPES.items()
        }
        folders = {shape: self._store / table.folder for shape, table in tables.items()}
        for folder in folders.values():
            folder.mkdir()
        if shares := share_out(inputs):
            tasks = self._spark.sparkContext.parallelize(shares, len(shares))
            for problem in filter(None, tasks.map(partial(read_share, self._project, folders)).collect()):
                raise problem
        for shape, table in tables.items():
            self._put(f"incoming.{shape}", table)

    def release_inputs(self) -> None:
        for shape in SHAPES:
            self.drop(f"incoming.{shape}")

    def count_repeats(self, rows: str, key: str) -> tuple[int, int]:
        [(count, repeats)] = self.rows(f"""
            select cast(coalesce(sum(copies), 0) as bigint), count(*) filter (where copies > 1)
            from (select count(*) as copies from ({rows}) as counted group by {key}) as keys""")
        return count, repeats

    def create_repeats(self, name: str, buckets: str) -> None:
        self.create_table(name, select_repeats(buckets, "bucket"))

    @explained()
    def create_components(self, name: str, links: str) -> None:
        kept: list[Table] = []

        def keep(frame: DataFrame) -> tuple[DataFrame, int]:
            kept.append(self._frames.write("round", frame, dict.fromkeys(frame.columns, _KEY)))
            return self._frames.read(kept[-1]), self._frames.count(kept[-1])

        found = find_components(self._frames.query(links, {"one": _KEY, "other": _KEY}), keep)
        self._write(name, found, {"identifier_key": _KEY, "component_key": _KEY})
        for table in kept:
            shutil.rmtree(self._store / table.folder)

    @explained()
    def create_by_component(
        self, name: str, select: str, function: Callable[[pa.Table], pa.Table], schema: pa.Schema
    ) -> None:
        rows = self._frames.query(select, self._outline.columns_of(select)).repartition("component_key")
        described = self._outline.db.from_arrow(schema.empty_table())
        columns = dict(zip(described.columns, map(str, described.types), strict=True))
        self._write(name, rows.mapInArrow(partial(on_whole_partition, function), from_arrow_schema(schema)), columns)

    def forget(self) -> None:
        self._is_forgetting = True

    def publish(self) -> None:
        for name in [name for name in self._draft.tables if name.startswith(FOR_ONE_RUN)]:
            self.drop(name)
        for name in self._draft.views.keys() & WRITTEN_OUT:
            self._write_out(name)
        views = new_draft(self._project)
        views.path.parent.mkdir(parents=True, exist_ok=True)
        write_views(views.path, self._project, self._draft)
        store.publish(self._store, self._draft)
        if self._is_forgetting:
            store.clear_up(self._store, {self._draft.id}, spare_readers=False)
        views.publish()
        if self._origin != self._store:
            store.leave(self._project, self._origin)

    def close(self) -> None:
        self._outline.db.close()

    @explained()
    def _collect(self, select: str) -> duckdb.DuckDBPyRelation:
        columns = self._outline.columns_of(select)
        return self._outline.db.from_arrow(self._frames.query(select, columns).toArrow()).select(select_inward(columns))

    @explained()
    def _write_out(self, name: str) -> None:
        digest, last = self._frames.temp_view(name).digest, self._draft.tables.get(name)
        if last is None or last.made_from != digest:
            select = f"select * from {name}"
            columns = self._outline.columns_of(select)
            table = self._frames.write(name, self._frames.query(select, columns), columns)
            self._draft.tables[name] = replace(table, made_from=digest)

    def _create_here(self, name: str, select: str) -> None:
        self._put(name, self._frames.write_here(name, select))

    def _write(self, name: str, frame: DataFrame, columns: Columns) -> None:
        self._put(table_name(name), self._frames.write(table_name(name), frame, columns))

    def _put(self, name: str, table: Table) -> None:
        self.drop(name)
        self._outline.add_table(name, table.columns)
        self._draft.tables[name] = table
