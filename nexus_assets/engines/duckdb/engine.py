"""The default engine: DuckDB, on a working copy of `nexus.duckdb`."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

import duckdb
import pyarrow as pa

from nexus_assets.config.project import Project
from nexus_assets.engines.describing import describe
from nexus_assets.engines.duckdb.compression import create_compressed
from nexus_assets.engines.duckdb.labels import (
    label_types,
    narrow_labels,
    plain_type,
    renew_views,
    widen_labels,
    with_labels,
    with_text_labels,
)
from nexus_assets.engines.duckdb.reader import DuckReader
from nexus_assets.engines.duckdb.repeats import repeats
from nexus_assets.engines.duckdb.rewriting import rewrite
from nexus_assets.engines.protocol import FOR_ONE_RUN
from nexus_assets.engines.publishing import Draft, write_ahead_log
from nexus_assets.identity.macros import install_macros
from nexus_assets.quoting import literal
from nexus_assets.sources.feeds import Input
from nexus_assets.sources.incoming import select_incoming
from nexus_assets.sources.scratch import drop_tables
from nexus_assets.sources.shapes import LABELS

# Clients on DuckDB 1.1 or later can open this storage version. A draft that crashes is thrown away, so needs no log.
_FILE_OPTIONS = "storage_version 'v1.0.0', recovery_mode no_wal_writes"
_ROWS_WORTH_A_CHECKPOINT = 500_000


class DuckEngine(DuckReader):
    """See `Engine`."""

    def __init__(self, project: Project, draft: Draft) -> None:
        self._project = project
        self._draft = draft
        self._is_forgetting = False
        self._has_erasures = project.suppressions.exists()
        super().__init__(duckdb.connect(config=_settings(project, draft.path.parent)))
        self.db.execute("set enable_progress_bar = false; set global TimeZone = 'UTC'")
        self.db.execute(f"set file_search_path = {literal(str(project.root))}")
        for name in FOR_ONE_RUN:
            self.db.execute(f"attach ':memory:' as {name.removesuffix('.')}")
        install_macros(self.db, project.settings.phone_region)
        # These load while the old file is still being copied. PyArrow imports pandas on first use.
        for library in ("nexus_assets.identity.components", "pandas"):
            import_module(library)
        draft.wait_for_copy()
        self._attach()
        sizes = "select replace(schema_name || '.', 'main.', '') || table_name, estimated_size from duckdb_tables()"
        self._sizes: dict[str, int] = dict(self.rows(sizes))
        self._label_types = label_types(self.db)

    def create_view(self, name: str, select: str) -> None:
        self.drop(name)
        if not name.startswith(("work.", "ephemeral.", *FOR_ONE_RUN)):
            select = with_text_labels(select, describe(self.db, select).values())
        self.db.execute(f"create view {name} as {select}")

    def create_table(self, name: str, select: str, types: Mapping[str, str] | None = None) -> None:
        if name.startswith(FOR_ONE_RUN):
            self.db.execute(f"create or replace table {name} as {select}")
            return
        kept = LABELS if name.startswith("work.") else ()
        described = describe(self.db, select)
        columns = {column: kind if column in kept else plain_type(kind) for column, kind in described.items()}
        self.drop(name)
        self._reclaim(self._sizes.pop(name, 0))
        create_compressed(self.db, name, columns, select, types or {})

    def constrain(self, name: str, definitions: list[str]) -> None:
        # A table has none if it is new, or came from another engine.
        if not any(is_key for *_, is_key in self.rows(f"pragma table_info('{name}')")):
            self.db.execute(f"""
                create table scratch.unconstrained as select * from {name};
                drop table {name};
                create table {name} ({", ".join(definitions)});
                insert into {name} select * from scratch.unconstrained;
                drop table scratch.unconstrained""")

    def replace_rows(self, name: str, condition: str, select: str) -> None:
        if self._has_erasures:
            widen_labels(self.db, name, select)
        [(count,)] = self.rows(f"delete from {name} where {condition}")
        self._reclaim(count)
        self.db.execute(f"insert into {name} {select}")

    def drop(self, name: str) -> None:
        try:
            self.db.execute(f"drop table if exists {name}")
        except duckdb.CatalogException:
            self.db.execute(f"drop view if exists {name}")

    def read_inputs(self, inputs: Mapping[int, Input]) -> None:
        selects = select_incoming(self.db, self._project, inputs)
        for shape, select in with_labels(self.db, selects, self._has_erasures).items():
            self.create_view(f"incoming.{shape}", select)

    def release_inputs(self) -> None:
        drop_tables(self.db)

    def create_repeats(self, name: str, buckets: str) -> None:
        self.load(name, pa.table({"bucket": repeats(self._numbers(buckets))}))

    def create_components(self, name: str, links: str) -> None:
        from nexus_assets.identity.components import components

        self.load(name, components(self.fetch(links)))

    def create_by_component(
        self, name: str, select: str, function: Callable[[pa.Table], pa.Table], schema: pa.Schema
    ) -> None:
        self.load(name, function(self.fetch(select)))

    def fetch(self, select: str) -> pa.Table:
        return self.db.sql(select).to_arrow_table()

    def load(self, name: str, table: pa.Table) -> None:
        self.db.register("loaded_rows", table)
        self.create_table(name, "select * from loaded_rows")
        self.db.unregister("loaded_rows")

    @contextmanager
    def workspace(self, tables: Iterable[str]) -> Iterator[duckdb.DuckDBPyConnection]:
        with self.db.cursor() as db:
            db.execute("attach ':memory:' as workspace; use workspace")
            try:
                for name in tables:
                    table = name if name.startswith(FOR_ONE_RUN) else f"nexus.{name}"
                    db.execute(f"create view {name.rpartition('.')[2]} as select * from {table}")
                yield db
            finally:
                db.execute("use memory; detach workspace")

    def forget(self) -> None:
        self._is_forgetting = True

    def publish(self) -> None:
        self.db.execute("drop schema ephemeral")
        if self._is_forgetting:
            narrow_labels(self.db)
        if self._is_forgetting or not self._label_types <= label_types(self.db):
            renew_views(self.db)
        self._detach()
        if self._is_forgetting:
            rewrite(self.db, self._draft.path, _FILE_OPTIONS)
        self._draft.publish(keeps_spare=not self._is_forgetting)

    def close(self) -> None:
        self.db.close()

    @contextmanager
    def handed_over(self) -> Iterator[Path]:
        self._detach()
        try:
            yield self._draft.path
        finally:
            self._attach()

    def _reclaim(self, deleted_rows: int) -> None:
        """Deleted rows' space is reused only after a checkpoint. Without one, reading all again doubles the file."""
        if deleted_rows >= _ROWS_WORTH_A_CHECKPOINT:
            self.db.execute("checkpoint nexus")

    def _attach(self) -> None:
        if write_ahead_log(self._draft.path).exists():
            # DuckDB can crash at a checkpoint if it found a log while told to write none, so take that in first.
            self.db.execute(f"attach {literal(str(self._draft.path))} as nexus")
            self._detach()
            write_ahead_log(self._draft.path).unlink(missing_ok=True)
        self.db.execute(f"attach {literal(str(self._draft.path))} as nexus ({_FILE_OPTIONS}); use nexus")
        # A view sees only its own database, so `ephemeral` cannot be in memory as the other passing names are.
        for schema in ("work", "catalog", "ephemeral"):
            self.db.execute(f"create schema if not exists {schema}")

    def _detach(self) -> None:
        self.db.execute("checkpoint nexus; use memory; detach nexus")


def _settings(project: Project, folder: Path) -> dict[str, str | bool | int | float | list[str]]:
    chosen = {"memory_limit": project.settings.memory_limit, "threads": project.settings.threads}
    return {
        "autoinstall_known_extensions": False,
        "preserve_insertion_order": False,
        "enable_external_file_cache": False,
        "checkpoint_threshold": "1TB",
        "temp_directory": str(folder / "spill"),
        **{name: value for name, value in chosen.items() if value is not None},
    }
