"""What the published results hold, in counts alone."""

from collections.abc import Mapping
from dataclasses import dataclass

from duckdb import DuckDBPyConnection

from nexus_assets.compiler.model import Graph


@dataclass(frozen=True)
class Summary:
    entities: Mapping[str, int]
    """By entity type."""
    relationships: int
    ended_relationships: int
    """Those of them that are no longer active."""
    warnings: Mapping[str, Mapping[str, int]]
    """For each table that lists problems, its rows by cause."""

    def lines(self) -> list[str]:
        """A short account for a terminal or a log."""
        total, ended = sum(self.entities.values()), self.ended_relationships
        kinds = f" ({_listed(self.entities)})" if total else ""
        related = f"{self.relationships - ended:,} active, {ended:,} ended" if ended else f"{self.relationships:,}"
        return [
            f"Entities: {total:,}{kinds}. Relationships: {related}.",
            *(f"{table}: {_listed(causes)}" for table, causes in self.warnings.items() if causes),
        ]


def summarize(db: DuckDBPyConnection, graph: Graph) -> Summary:
    def counts(table: str, column: str) -> dict[str, int]:
        return dict(db.execute(f"select {column}, count(*) from {table} group by 1 order by 2 desc, 1").fetchall())

    [(related, ended)] = db.execute("""
        select count(*), count(*) filter (not is_active or replaced.a_key is not null)
        from work.declared_relationships as declared
        left join work.replaced_relationships as replaced using (a_key, b_key, relationship_type)
        where declared.a_key != declared.b_key""").fetchall()
    warnings = {name: counts(name, model.warn_by) for name, model in graph.items() if model.warn_by}
    return Summary(counts("entities", "entity_type"), related, ended, warnings)


def _listed(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items())
