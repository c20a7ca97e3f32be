"""Compare a finished draft with the published results. The models in `sql/report/` have kept what this needs."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from duckdb import DuckDBPyConnection

from nexus_assets.compiler.plan import Plan
from nexus_assets.engines.protocol import Engine, Row
from nexus_assets.prose import MOST_NAMED
from nexus_assets.quoting import quote
from nexus_assets.runtime.baseline import Baseline, changed_files, changed_settings
from nexus_assets.runtime.changes import Changes, EntityChanges, FileChange, RelationshipChanges

Rows = Callable[[str], list[Row]]
"""Runs a query, on the draft or on the published results."""

# The other columns of `entities` are traits.
_NOT_TRAITS = ("entity_id", "entity_type", "first_seen_at", "last_updated_at", "primary_source")

KEPT_ENTITIES = "scratch.former_entities as former inner join entities on former.entity_id = entities.entity_id"
"""Both versions of the entities that keep their id, and that the run could have changed."""


@dataclass(frozen=True)
class Comparison:
    """A draft, and the results that it would replace."""

    plan: Plan
    engine: Engine
    published: DuckDBPyConnection | None
    """None in the first build."""
    before: Baseline
    after: Baseline

    @property
    def run_id(self) -> int:
        return self.plan.last.run_id + 1

    def published_rows(self, select: str) -> list[Row]:
        return self.published.execute(select).fetchall() if self.published else []

    @cached_property
    def files(self) -> list[FileChange]:
        return changed_files(self.before, self.after, self.plan.stale_inputs)

    @cached_property
    def settings(self) -> list[str]:
        return changed_settings(self.before, self.after)

    @cached_property
    def causes(self) -> list[str]:
        """What differs from the last run and could change any entity."""
        others = {
            "a new version of Nexus": self.plan.is_redefined("#code"),
            "overrides.csv": self.plan.is_redefined("#overrides") and self._have_overrides_changed(),
            "an erasure": self.plan.is_erasing,
        }
        named = [cause for cause, applies in others.items() if applies and self.published]
        return [*named, *(f"nexus.yaml: {place}" for place in self.settings)]

    @cached_property
    def traits(self) -> dict[str, tuple[str, str]]:
        """For each trait, its old and its new value in `KEPT_ENTITIES`, as SQL of one type."""
        old, new = (self.engine.columns(table) or {} for table in ("scratch.former_entities", "entities"))

        def value(table: str, columns: dict[str, str], name: str) -> str:
            column = f"{table}.{quote(name)}" if name in columns else "null"
            return column if old.get(name) == new.get(name) else f"cast({column} as varchar)"

        names = (name for name in {**new, **old} if name not in _NOT_TRAITS)
        return {name: (value("former", old, name), value("entities", new, name)) for name in names}

    def changes(self) -> Changes:
        relationships = self.engine.rows("""
            select relationship_type, count(*) filter (where has_begun), count(*) filter (where not has_begun)
            from scratch.relationship_changes group by relationship_type""")
        return Changes(
            entities=self._entity_changes(),
            relationships={name: RelationshipChanges(*counts) for name, *counts in sorted(relationships)},
            files=tuple(self.files[:MOST_NAMED]),
            file_count=len(self.files),
            causes=tuple(self.causes),
        )

    def _have_overrides_changed(self) -> bool:
        """Their fingerprint alone cannot tell, since another version of Nexus may work it out differently."""
        select = "select * from work.overrides"
        return set(self.published_rows(select)) != set(self.engine.rows(select))

    def _entity_changes(self) -> dict[str, EntityChanges]:
        totals = "select entity_type, count(*) from work.live_entities group by entity_type"
        before, after = (dict[str, int](rows(totals)) for rows in (self.published_rows, self.engine.rows))
        log = f"select entity_type, action, count(*) from resolution_log where run_id = {self.run_id} group by 1, 2"
        logged = {(name, action): count for name, action, count in self.engine.rows(log)}
        changed, emptied = self._trait_changes()
        changes = {}
        for name in sorted(before.keys() | after.keys()):
            had, has = before.get(name, 0), after.get(name, 0)
            births, merges, splits, retirements = (
                logged.get((name, action), 0) for action in ("birth", "merge", "split", "retirement")
            )
            found = EntityChanges(had, has, births, merges, splits, retirements, changed[name], emptied[name])
            if had != has or any(found.events.values()) or found.traits:
                changes[name] = found
        return changes

    def _trait_changes(self) -> tuple[dict[str, dict[str, int]], dict[str, dict[str, int]]]:
        """By entity type and trait, how many values change, the most first, and how many of those are emptied."""
        changed: dict[str, dict[str, int]] = defaultdict(dict)
        emptied: dict[str, dict[str, int]] = defaultdict(dict)
        if not self.engine.rows("select 1 as found from scratch.former_entities limit 1"):
            return changed, emptied
        differs = " or ".join(f"{old} is distinct from {new}" for old, new in self.traits.values())
        counts = ", ".join(
            f"count(case when {old} is distinct from {new} then 1 end), "
            f"count(case when {old} is not null and {new} is null then 1 end)"
            for old, new in self.traits.values()
        )
        select = f"select entities.entity_type, {counts} from {KEPT_ENTITIES} where {differs} group by 1"
        for kind, *found in self.engine.rows(select):
            ranked = sorted(zip(self.traits, found[::2], found[1::2], strict=True), key=lambda each: -each[1])
            changed[kind] = {name: count for name, count, _ in ranked if count}
            emptied[kind] = {name: count for name, _, count in ranked if count}
        return changed, emptied
