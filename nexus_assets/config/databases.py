"""The parts of `nexus.yaml` that name rows in a database, and places to deliver results to."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from nexus_assets.config.section import Name, Section, Texts

DELIVERY_REGISTER = "nexus_deliveries"
"""A table in a destination that lists the tables that Nexus made there, and their columns' types."""
DELIVERED_ROW_DIGEST = "_nexus_row"


class InDatabase(Section):
    """The keys that name a database's rows in place of files."""

    database: str | None = None
    """One of the project's `databases`."""
    table: str | None = None
    """A table or view in that database, such as `public.users`."""
    query: str | None = None
    """A SELECT in that database's own SQL, in place of `table`."""
    key: Texts = ()
    """The column or columns that tell its rows apart. With `cursor`, only changed rows are fetched."""
    cursor: str | None = None
    """A column that grows whenever its row changes, such as `updated_at`."""

    @property
    def database_rows(self) -> "DatabaseRows | None":
        if not self.database:
            return None
        return DatabaseRows(**{name: getattr(self, name) for name in InDatabase.model_fields})

    @model_validator(mode="after")
    def _names_its_rows(self) -> Self:
        if self.database and bool(self.table) == bool(self.query):
            raise ValueError("database needs exactly one of table and query")
        if not self.database and (self.table or self.query or self.key or self.cursor):
            raise ValueError("table, query, key and cursor go with database")
        return self


class DatabaseRows(InDatabase):
    """A table or a query in a database."""

    database: str
    """One of the project's `databases`."""

    @property
    def name(self) -> str:
        """How messages and the catalog name it."""
        return f"{self.database}:{self.table or 'query'}"


Location = str | DatabaseRows
"""Where a source's rows are: a glob on disk or in an object store, or a database."""


class Destination(Section):
    """A place that keeps a copy of some results: exactly one of `database` and `files`."""

    name: Name
    """How messages and Dagster name it."""
    database: str | None = None
    """One of the project's `databases`."""
    schema_name: str | None = Field(default=None, alias="schema")
    """The schema in that database, which is created if need be. Default: the connection's own."""
    files: str | None = None
    """A folder, on disk or in an object store, for one Parquet file per table."""
    tables: Annotated[Texts, Field(min_length=1)] = (
        "entities",
        "relationships",
        "entity_identifiers_to_entity_id",
        "entity_id_aliases",
    )
    """The result tables and models to deliver."""
    entity_types: Annotated[Texts, Field(min_length=1)] | None = None
    """Deliver only what tells of these entity types, and of no other."""

    @model_validator(mode="after")
    def _has_one_place(self) -> Self:
        if bool(self.database) == bool(self.files):
            raise ValueError("give exactly one of database and files")
        if self.schema_name and not self.database:
            raise ValueError("schema goes with database")
        return self
