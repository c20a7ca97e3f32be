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
    warnings: Mapping[str, Mapping[str, int]]
    """For each table that lists problems, its rows by cause."""

    def lines(self) -> list[str]:
        """A short account for a terminal or a log."""
        total = sum(self.entities.values())
        kinds = f" ({_listed(self.entities)})" if total else ""
        return [
            f"Entities: {total:,}{kinds}. Relationships: {self.relationships:,}.",
            *(f"{table}: {_listed(causes)}" for table, causes in self.warnings.items() if causes),
        ]


def summarize(db: DuckDBPyConnection, graph: Graph) -> Summary:
    def counts(table: str, column: str) -> dict[str, int]:
        return dict(db.execute(f"select {column}, count(*) from {table} group by 1 order by 2 desc, 1").fetchall())

    related = db.execute("select count(*) from work.declared_relationships where a_key != b_key").fetchall()
    warnings = {name: counts(name, model.warn_by) for name, model in graph.items() if model.warn_by}
    return Summary(counts("entities", "entity_type"), related[0][0], warnings)


def _listed(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items())
