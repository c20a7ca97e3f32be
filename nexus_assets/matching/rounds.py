"""Match the entities of one type, in rounds that merge the surest pairs first."""

import math
from typing import Any

import duckdb
import pyarrow as pa

from nexus_assets.config.matching import Match
from nexus_assets.identity.components import components
from nexus_assets.matching.fields import describe_fields, is_person
from nexus_assets.matching.merging import followed_links
from nexus_assets.matching.workspace import prepared, run_script
from nexus_assets.quoting import Scalar, literal

TABLES = ("work.match_values", "work.match_entities", "work.match_quotas")
"""What `match` reads, by the names without their schema."""

# Weights are in hundredths of a bit. The first rounds ask for this much on top of `merge_above`.
_MARGINS = (1200, 700, 300, 0)
_MAX_ROUNDS = 60
# A pair that weighs less than this is dropped, since no merge beside it is likely to save it.
_HOPELESS = -800


def match(db: duckdb.DuckDBPyConnection, entity_type: str, settings: Match) -> pa.Table:
    """The rows of `work.scored_pairs` for one type. `db` holds `TABLES`, and nothing else."""
    present = db.execute("select distinct field from match_values where entity_type = ?", [entity_type]).fetchall()
    kinds = {name: kind for name, kind in settings.kinds(entity_type).items() if (name,) in present}
    with prepared(db, describe_fields(kinds)):
        rounds = _Rounds(db, entity_type, settings, is_person(entity_type, kinds))
        if settings.merge_above != "never":
            for margin in _MARGINS:
                rounds.merge(margin)
            rounds.judge_the_data()
            for _ in range(_MAX_ROUNDS):
                if not rounds.merge(0):
                    break
        rounds.list_candidates()
        return db.sql("select * from results").to_arrow_table()


class _Rounds:
    def __init__(self, db: duckdb.DuckDBPyConnection, entity_type: str, settings: Match, is_person: bool) -> None:
        self._db = db
        of_type = f"match_entities where entity_type = {literal(entity_type)}"
        [(count, self._exact_duplicates)] = self._rows(f"select count(*), sum(duplicates) from {of_type}")
        self._merge_weight = _weight(1 if settings.merge_above == "never" else settings.merge_above)
        self._merged = 0
        self._is_scored = False
        self._constants: dict[str, Scalar] = {
            "entity_type": entity_type,
            "entity_count": count,
            "is_person": is_person,
            "is_repetitive": False,
            "has_garbled_names": False,
            "merge_weight": self._merge_weight,
            "review_weight": _weight(settings.review_above),
            "hopeless": min(_HOPELESS, self._merge_weight),
            "max_values": 20,
            "neighbours": 20,
            # A small table can afford to compare more pairs for each entity.
            "max_block": min(200, 300_000 // count),
            "uses_pieces": count <= 50_000,
        }
        self._run("0_weights", "1_values", "2_blocks", "3_levels")
        self._wrong_names = self._count("twice_named")
        self._copies = self._count("copies")
        self._originals = count - self._copies

    @property
    def _left(self) -> int:
        """How many entities there are so far."""
        return self._originals - max(self._merged - self._copies, 0)

    @property
    def _duplicates(self) -> int:
        """How many have been found. Exact copies tell nothing about the other records, and do not count."""
        return int(self._exact_duplicates + self._originals - self._left)

    def merge(self, margin: int) -> int:
        """Runs one round, and says how many links it made."""
        self._score()
        self._run("round/4_proposals", round_weight=self._merge_weight + margin)
        links = self._followed_links()
        if links.num_rows:
            self._db.register("reported", links)
            self._db.register("moves", components(links).rename_columns(["node", "merged_node"]))
            self._wrong_names += self._count("scores semi join reported using (a, b) where proves_wrong_name")
            self._run("round/5_evidence", "round/6_merges", is_match=True)
            self._merged += links.num_rows
            self._is_scored = False
        return int(links.num_rows)

    def judge_the_data(self) -> None:
        """Lifts two doubts where the sure matches have shown that the data itself is the likelier explanation.

        Where a third of the records are duplicates, one with a name and little else is more likely another duplicate
        than a namesake. And about one person in thirty is a twin, so far more "twins" than that are given names written
        wrongly, as are those that an official number has proved to be.
        """
        self._score()
        twins = self._count(f"scores where doubt = 'could be twins' and weight >= {self._merge_weight}")
        is_repetitive = self._duplicates >= max(200, self._left / 2)
        suspects = self._wrong_names + (twins if is_repetitive else 0)
        has_garbled_names = suspects >= max(20, self._left / 20)
        self._constants |= {"is_repetitive": is_repetitive, "has_garbled_names": has_garbled_names}
        self._is_scored = not (is_repetitive or has_garbled_names)

    def list_candidates(self) -> None:
        self._score()
        self._db.unregister("reported")
        self._db.execute("create view reported as select a, b from scores")
        self._run("round/5_evidence", is_match=False)

    def _score(self) -> None:
        if self._is_scored:
            return
        # The odds that two entities taken at random are one. Few entities are no reason to think them all alike.
        prior = 2 * min(max(self._duplicates / self._left, 1 / 8), 4) / (self._left + 250)
        self._constants |= {"prior": round(100 * math.log2(prior)), "share_left": self._left / self._originals}
        self._run("round/1_value_pairs", "round/2_weights", "round/3_scores")
        self._is_scored = True

    def _followed_links(self) -> pa.Table:
        chained = followed_links(
            self._rows("select a, b from proposals where is_chained order by weight desc, a, b"),
            self._rows("select node, field, text from marks"),
            self._rows("""
                select node, quota, held, max_held from node_quotas
                where node in (select unnest([a, b]) from proposals where is_chained)"""),
        )
        alone = self._db.sql("select a, b from proposals where not is_chained").to_arrow_table()
        ends = [[link[end] for link in chained] for end in (0, 1)]
        return pa.concat_tables([alone, pa.table(ends, schema=alone.schema)])

    def _run(self, *names: str, **constants: Scalar) -> None:
        for name in names:
            run_script(self._db, name, self._constants | constants)

    def _rows(self, select: str) -> list[Any]:
        return self._db.execute(select).fetchall()

    def _count(self, rows: str) -> int:
        return int(self._rows(f"select count(*) from {rows}")[0][0])


def _weight(score: float) -> int:
    """A score from 0 to 1 as log odds, in hundredths of a bit."""
    bounded = min(max(score, 1e-9), 1 - 1e-9)
    return round(100 * math.log2(bounded / (1 - bounded)))
