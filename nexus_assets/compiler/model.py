"""A model: one table or view, declared once. Steps, assets, checks and docs all derive from this."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from nexus_assets.fingerprints import fingerprint

Kind = Literal[
    # A file in `sql/` may choose these. `sql/README.md` explains them.
    "select", "log", "assertion", "pivot", "repeats", "components", "guards", "matching", "reread", "report",
    # The compiler makes these.
    "read", "purge", "artifacts", "state_rows", "computed_rows", "user_sql", "python", "dbt", "dbt_call", "dbt_cleanup",
]  # fmt: skip

READ_STEP = "incoming.inputs"
"""The model that reads a run's inputs. Every `incoming.` table is part of its work."""


@dataclass(frozen=True)
class Column:
    name: str
    type: str
    about: str = ""

    @property
    def sql_type(self) -> str:
        """`label` and `sparse` are text. They tell an engine how best to store it."""
        return "varchar" if self.type in ("label", "sparse") else self.type


@dataclass(frozen=True)
class Pivot:
    """Turns a SELECT's last two columns, `name` and `value`, into one column for each name."""

    names: str
    """The table that lists each `name`, with the SQL `type` of its column."""
    of: str
    """What the names are of, such as `trait`. It goes in front of a name that is `reserved`."""
    limit: int
    reserved: tuple[str, ...] = ()


@dataclass(frozen=True)
class Model:
    """`sql/README.md` explains the fields that a SQL file's header sets."""

    name: str
    """With its schema, unless it is a result table."""
    sql: str = ""
    kind: Kind = "select"
    about: str = ""
    grain: str = ""
    layer: str = ""
    file: str = ""
    """Where it is defined, for messages."""
    lines: Mapping[str, int] = field(default_factory=dict)
    """For a model from `sql/`, the line on which its `sql` and each key of its header start."""
    is_view: bool = False
    inputs: frozenset[str] = frozenset()
    """The models that it needs besides those that the compiler finds in packaged SQL."""
    version: str = ""
    """Anything besides its SQL whose change makes it stale."""
    columns: tuple[Column, ...] = ()
    has_more_columns: bool = False
    key: tuple[str, ...] = ()
    unique: tuple[str, ...] = ()
    references: Mapping[str, str] = field(default_factory=dict)
    checked_on: str | None = None
    constraints: tuple[str, ...] = ()
    nullable: tuple[str, ...] = ()
    untracked: tuple[str, ...] = ()
    replaces: str | None = None
    revisits: str | None = None
    purges: str | None = None
    purges_cells: Mapping[str, str] = field(default_factory=dict)
    only_if: str | None = None
    otherwise: str | None = None
    pivot: Pivot | None = None
    message: str = ""
    asset: str | None = None
    partitioned_by: str | None = "entity_type"
    warn_by: str | None = None

    @property
    def schema(self) -> str:
        return self.name.rpartition(".")[0] or "main"

    @property
    def table(self) -> str:
        """Its name without the schema."""
        return self.name.rpartition(".")[2]

    @property
    def is_packaged(self) -> bool:
        """Its SQL may use scopes and constants. Users' SQL and generated SQL run as they are."""
        return bool(self.lines)

    @property
    def is_stored(self) -> bool:
        return self.schema not in ("scratch", "ephemeral", "scope", "incoming", "purge")

    @property
    def is_public(self) -> bool:
        """Users query it, and it is an asset of its own."""
        return self.is_stored and self.schema != "work" and self.asset is None

    @property
    def type_column(self) -> str:
        """SQL for the entity type of one of its rows: the empty text, if they have none."""
        return next((column.name for column in self.columns if column.name == self.partitioned_by), "''")

    @property
    def fingerprint(self) -> str:
        return fingerprint(self.sql, self.version)

    def owners(self, entity_types: Iterable[str]) -> set[str]:
        """The assets that it is a working step of."""
        if self.asset is None or self.name == f"nexus_{self.asset}":
            return set()
        return {self.asset.replace("{type}", name) for name in entity_types}

    def doing(self, other: "Model") -> "Model":
        """This model, with another's SELECT in place of its own."""
        lines = {**self.lines, "sql": other.lines["sql"]}
        return replace(self, sql=other.sql, kind=other.kind, file=other.file, lines=lines)

    def target_of(self, column: str) -> tuple[str, str]:
        """The table and the column that one of its `references` points into."""
        schema, table, target = (*self.references[column].split("."), column)[:3]
        return table if schema == "main" else f"{schema}.{table}", target


@dataclass(frozen=True)
class Purge(Model):
    """Takes the rows that it `replaces` out of a lasting table, and puts those of its SELECT in."""

    target: str = ""


Graph = Mapping[str, Model]


def source_asset(name: str) -> str:
    """The name under which the lineage and the ledger list a source."""
    return f"sources.{name}"
