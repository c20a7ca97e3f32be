"""A model: one table or view, declared once. Assets, checks and docs all derive from this."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from nexus_assets.engines.protocol import Engine
from nexus_assets.fingerprints import fingerprint

if TYPE_CHECKING:
    from nexus_assets.pipeline.runs import Run

_FOR_ONE_RUN = ("scratch", "scope")


@dataclass(frozen=True)
class Column:
    name: str
    type: str
    about: str = ""


@dataclass(frozen=True)
class Model:
    """`sql/README.md` explains the fields that a SQL file's header sets."""

    name: str
    """With its schema, unless it is a result table."""
    sql: str
    about: str = ""
    grain: str = ""
    layer: str = ""
    file: str = ""
    """Where it is defined, for messages."""
    is_view: bool = False
    is_template: bool = False
    """Its SQL may use scopes and `$variables`. Users' SQL and generated SQL run as they are."""
    inputs: frozenset[str] = frozenset()
    """For a model that is not a template, the models that it reads."""
    columns: tuple[Column, ...] = ()
    has_more_columns: bool = False
    key: tuple[str, ...] = ()
    unique: tuple[str, ...] = ()
    references: Mapping[str, str] = field(default_factory=dict)
    replaces: str | None = None
    asset: str | None = None
    partitioned_by: str | None = "entity_type"
    warn_by: str | None = None
    refuses: str | None = None
    then: str | None = None
    is_source: bool = False
    """Sources read it, so it is built before any file is."""
    version: str = ""
    """Anything besides its SQL whose change makes it stale."""
    variables: "Callable[[Engine, Run], Mapping[str, str]] | None" = None
    """Gives the variables that depend on the data."""
    create: "Callable[[Engine, Run], None] | None" = None
    """Builds it, in place of running its SQL."""

    @property
    def schema(self) -> str:
        return self.name.rpartition(".")[0] or "main"

    @property
    def is_stored(self) -> bool:
        return self.schema not in _FOR_ONE_RUN

    @property
    def is_public(self) -> bool:
        """Users query it, and it is an asset of its own."""
        return self.is_stored and self.schema != "work" and self.asset is None

    @property
    def referenced_tables(self) -> list[str]:
        """The tables that its `references` point into."""
        return [".".join(target.split(".")[:2]) for target in self.references.values()]

    @property
    def fingerprint(self) -> str:
        return fingerprint(self.sql, self.version)
