"""What the compiler takes of the last run, and what it gives for the next."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from nexus_assets.compiler.model import Graph, Model
from nexus_assets.config.project import Project
from nexus_assets.identity.overrides import Override
from nexus_assets.quoting import Scalar
from nexus_assets.sources.feeds import Input

PART_ROWS = "scratch.checked_rows"

Write = Literal["create", "replace", "merge", "keep"]
"""Make the table anew; delete and insert the rows that meet a condition; the same, for those of the rows that differ;
or leave a view as it is defined."""


@dataclass(frozen=True)
class LastRun:
    """The defaults describe a project that was never built."""

    run_id: int = 0
    started_at: datetime | None = None
    has_old_format: bool = False
    fingerprints: Mapping[str, str] = field(default_factory=dict)
    """Of each stored model, and of the `#code`, `#rules` and `#overrides` that the run went by."""
    inputs: Mapping[tuple[str, str], tuple[int, str | None]] = field(default_factory=dict)
    """Each input's key and fingerprint, by feed and path."""
    waiting_types: frozenset[str] = frozenset()
    """The entity types with changes that were read but not resolved."""
    stale_at: datetime | None = None
    """When the passing of time alone will change a score or a state."""


@dataclass(frozen=True)
class Part:
    """The part of a large view that a run could have changed, so that the rest need not be checked again."""

    table: str
    """The stored table whose rows the view's are made from."""
    rows: str
    """A SELECT of that table's rows that the run reached."""
    select: str
    """The view's SELECT, made to read those rows from `PART_ROWS`."""


@dataclass(frozen=True)
class Pinned:
    """What a run goes by in place of the project's files, when it must take in none of their changes."""

    inputs: Mapping[int, Input]
    input_rows: Sequence[tuple[Scalar, ...]]
    """Those of `work.inputs`."""
    overrides: Sequence[Override]


@dataclass(frozen=True)
class Step:
    """What a run does for one model."""

    model: Model
    sql: str
    inputs: frozenset[str]
    """The models that it reads."""
    write: Write
    condition: str
    """The rows that it writes again, and checks."""
    reason: str | None
    """Why it must run. With none, it runs only if one of its inputs changed."""
    part: Part | None = None
    keeps_changes: bool = False
    """A later step reads the rows that differ, as `changes.<table>`."""
    repeats: tuple["Step", ...] = ()
    """For a `reread`, the earlier steps to run again once more inputs have been read."""
    frees: tuple[str, ...] = ()
    """The temporary tables that no later step reads."""


@dataclass(frozen=True)
class Plan:
    """One run, worked out in full. With no reasons there is nothing to do, and there are no steps."""

    project: Project
    last: LastRun
    started_at: datetime
    graph: Graph
    fingerprints: Mapping[str, str]
    inputs: Mapping[int, Input]
    """Every input, by its `input_key`."""
    stale_inputs: Mapping[int, Input]
    """The inputs to read."""
    removed_inputs: frozenset[int]
    left_out_types: frozenset[str]
    reasons: tuple[str, ...]
    """What has changed since the last run."""
    is_full: bool
    """Everything is worked out again from the stored rows, not just what changed inputs touch."""
    is_erasing: bool
    """The erasure list has changed."""
    is_pinned: bool = False
    """It reads no input, and goes by the settings of the last run."""
    steps: tuple[Step, ...] = ()
    previous: tuple[Model, ...] = ()
    """The tables that steps read as the last run left them. One that does not exist yet starts empty."""

    @property
    def has_unread_inputs(self) -> bool:
        return len(self.stale_inputs) < len(self.inputs)

    def is_redefined(self, name: str) -> bool:
        return self.fingerprints.get(name) != self.last.fingerprints.get(name)
