"""How a run changes the results. It is told in counts, names and places, so the ledger can keep it for ever."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from nexus_assets.prose import MOST_NAMED, counted, listed

Rule = Literal["rows_lost", "rows_rejected", "ids_changed"]

ADVICE = "See it with `nexus plan`. Put it right and build again, or publish it with `nexus build --accept`."


@dataclass(frozen=True)
class Hold:
    """A limit under `hold_when` that a run went past."""

    rule: Rule
    place: str
    """The file, source or entity type."""
    count: int
    """The rows or entities that were lost, rejected or changed."""
    total: int
    message: str


@dataclass(frozen=True)
class FileChange:
    path: str
    action: Literal["added", "changed", "removed"]
    rows_before: int
    rows: int

    @property
    def account(self) -> str:
        if self.action == "changed":
            return f"{self.path} changed from {self.rows_before:,} to {counted(self.rows, 'row')}"
        return f"{self.path} {self.action} ({counted(self.rows or self.rows_before, 'row')})"


@dataclass(frozen=True)
class EntityChanges:
    """Of one entity type. Births, merges, splits and retirements count the run's rows in `resolution_log`."""

    before: int
    after: int
    births: int
    merges: int
    splits: int
    retirements: int
    traits: Mapping[str, int]
    """For each trait, the entities that keep their id and have another value of it, or none."""
    emptied_traits: Mapping[str, int]
    """Those of them that have none."""

    @property
    def events(self) -> dict[str, int]:
        return {"birth": self.births, "merge": self.merges, "split": self.splits, "retirement": self.retirements}

    @property
    def account(self) -> str:
        total = f"{self.before:,} -> {self.after:,}" if self.before != self.after else f"{self.after:,}"
        events = ", ".join(counted(count, name) for name, count in self.events.items() if count)
        emptied = {name: f" ({count:,} emptied)" for name, count in self.emptied_traits.items()}
        traits = listed([f"{count:,} {name}{emptied.get(name, '')}" for name, count in self.traits.items()])
        return f"{total}{f' ({events})' if events else ''}.{f' Traits changed: {traits}.' if traits else ''}"


@dataclass(frozen=True)
class RelationshipChanges:
    """Of one relationship type."""

    begun: int
    ended: int

    @property
    def account(self) -> str:
        counts = {"begun": self.begun, "ended": self.ended}
        return ", ".join(f"{count:,} {name}" for name, count in counts.items() if count) + "."


@dataclass(frozen=True)
class Changes:
    entities: Mapping[str, EntityChanges] = field(default_factory=dict)
    """By entity type, for those with any change."""
    relationships: Mapping[str, RelationshipChanges] = field(default_factory=dict)
    """By relationship type, likewise."""
    files: tuple[FileChange, ...] = ()
    """The first of the files that differ from the last run's, those that lose the most rows first."""
    file_count: int = 0
    causes: tuple[str, ...] = ()
    """What else differs, such as a setting in `nexus.yaml`."""

    def lines(self) -> list[str]:
        """What changes, a line for each type."""
        lines = [f"{name}: {each.account}" for name, each in self.entities.items()]
        lines += [f"{name} relationships: {each.account}" for name, each in self.relationships.items()]
        return lines or ["No id, trait or relationship changes."]

    def cause_lines(self) -> list[str]:
        """The files and settings behind it."""
        rest = self.file_count - len(self.files)
        return [*self.causes, *(each.account for each in self.files), *[counted(rest, "more file")] * bool(rest)]


def hold_lines(holds: Sequence[Hold]) -> list[str]:
    lines = [f"{hold.rule}: {hold.message}" for hold in holds[:MOST_NAMED]]
    return lines + [f"And {len(holds) - MOST_NAMED:,} more."] * (len(holds) > MOST_NAMED)
