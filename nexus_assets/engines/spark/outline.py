"""A draft's tables and views without their rows, in DuckDB, which checks each statement and gives its types."""

import duckdb

from nexus_assets.config.project import Project
from nexus_assets.engines.describing import describe
from nexus_assets.engines.spark.datatypes import Columns
from nexus_assets.engines.spark.results import declared
from nexus_assets.engines.spark.store import Version
from nexus_assets.engines.spark.syntax import OUTSIDE, parse, tables_read
from nexus_assets.engines.spark.tasks import connect
from nexus_assets.engines.spark.translation import Translation, translate
from nexus_assets.quoting import literal, quote


def select_replaced(name: str, condition: str, select: str) -> str:
    """What a table holds after `Engine.replace_rows`."""
    return f"({select}\n) union all select * from {name} where case when {condition} then false else true end"


class Outline:
    """Names are as `table_name` spells them."""

    def __init__(self, project: Project, version: Version) -> None:
        self.db = connect(project.settings.phone_region)
        self.db.execute(f"set file_search_path = {literal(str(project.root))}; attach ':memory:' as nexus; use nexus")
        self._kinds: dict[str, str] = {}
        for name, table in version.tables.items():
            if name not in version.views:
                self.add_table(name, table.columns)
        for name, select in version.views.items():
            self.add_view(name, select)

    def add_table(self, name: str, columns: Columns) -> None:
        self.drop(name)
        definitions = ", ".join(f"{quote(column)} {kind}" for column, kind in columns.items())
        self.db.execute(f"create table {declared(self.db, name)} ({definitions})")
        self._kinds[name] = "table"

    def add_view(self, name: str, select: str) -> None:
        self.drop(name)
        self.db.execute(f"create view {declared(self.db, name)} with (defer_binding) as {select}")
        self._kinds[name] = "view"

    def drop(self, name: str) -> None:
        if kind := self._kinds.pop(name, None):
            self.db.execute(f"drop {kind} {declared(self.db, name)}")

    def columns(self, name: str) -> dict[str, str] | None:
        try:
            if name.startswith(OUTSIDE):
                return self.columns_of(name)
            return self.columns_of(f"select * from {declared(self.db, name)}") if name in self._kinds else None
        except duckdb.CatalogException:
            return None

    def columns_of(self, select: str) -> dict[str, str]:
        """The columns of a table made from a query: no name repeats, and a bare null is an integer."""
        self.db.execute(f"create or replace temp table outlined as select * from (\n{select}\n) limit 0")
        return describe(self.db, "temp.outlined")

    def reads_tables(self, select: str) -> bool:
        """Whether a query needs anything of the warehouse. If not, DuckDB can run it here."""
        return any(name in self._kinds for name, _ in tables_read(parse(select)))

    def translate(self, select: str, columns: Columns) -> Translation:
        return translate(select, self.db, self.columns, list(columns.values()))
