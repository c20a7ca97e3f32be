"""Match the entities of one type, in rounds that merge the surest pairs first."""

import math
from typing import Any

import duckdb
import pyarrow as pa

from nexus_assets.config.matching import Match
from nexus_assets.fingerprints import fingerprint
from nexus_assets.identity.components import components
from nexus_assets.matching.fields import describe_fields, is_person
from nexus_assets.matching.merging import followed_links
from nexus_assets.matching.workspace import prepared, run_script
from nexus_assets.quoting import Scalar, literal

TABLES = ("work.match_values", "work.match_entities", "work.match_quotas", "scratch.match_memory")
"""What `match` reads, by the names without their schema."""

# Weights are in hundredths of a bit. The first rounds ask for this much on top of `merge_above`.
_MARGINS = (1200, 700, 300, 0)
_MAX_ROUNDS = 60
# A pair that weighs less than this is dropped, since no merge beside it is likely to save it.
_HOPELESS = -800


def match(db: duckdb.DuckDBPyConnection, entity_type: str, settings: Match) -> pa.Table:
    """The rows of `scratch.rematches` for one type. `db` holds `TABLES`, and nothing else."""
    present = db.execute("select distinct field from match_values where entity_type = ?", [entity_type]).fetchall()
    kinds = {name: kind for name, kind in settings.kinds(entity_type).items() if (name,) in present}
    [(count,)] = db.execute("select count(*) from match_entities where entity_type = ?", [entity_type]).fetchall()
    merge_weight = _weight(1 if settings.merge_above == "never" else settings.merge_above)
    size = _rounded(max(count, 1))
    constants: dict[str, Scalar] = {
        "entity_type": entity_type,
        "entity_count": round(size),
        "is_person": is_person(entity_type, kinds),
        "merge_weight": merge_weight,
        "review_weight": _weight(settings.review_above),
        "hopeless": min(_HOPELESS, merge_weight),
        "max_values": 20,
        "neighbours": 20,
        # A small table can afford to compare more pairs for each entity.
        "max_block": min(200, int(300_000 / size)),
        "uses_pieces": count <= 50_000,
    }
    with prepared(db, describe_fields(kinds)):
        for name in ("0_weights", "1_values", "2_blocks", "3_profiles", "4_reuse", "5_levels"):
            run_script(db, name, constants)
        judgement = _Rounds(db, constants).run(settings)
        if db.execute("select 1 from kept_nodes where judgement != ? limit 1", [judgement]).fetchall():
            # The changes have tipped an estimate that every score rests on, so no score can be kept.
            db.execute("delete from kept_nodes")
            run_script(db, "3_profiles", constants)
            judgement = _Rounds(db, constants).run(settings)
        run_script(db, "6_results", {"judgement": judgement})
        return db.sql(f"select {literal(entity_type)} as entity_type, * from results").to_arrow_table()


class _Rounds:
    """The rounds over `pairs`. Their estimates count the kept nodes too, as if those had gone through them again."""

    def __init__(self, db: duckdb.DuckDBPyConnection, constants: dict[str, Scalar]) -> None:
        self._db = db
        self._constants = constants | {"is_judged": False, "is_repetitive": False, "has_garbled_names": False}
        of_type = f"match_entities where entity_type = {literal(constants['entity_type'])}"
        self._exact_duplicates = self._total("sum(duplicates)", of_type)
        self._copies = self._total("count(*)", "copies")
        self._originals = max(self._total("count(*)", of_type) - self._copies, 1)
        self._round = 0
        self._estimates: list[dict[str, Scalar]] = []
        self._is_scored = False

    def run(self, settings: Match) -> str:
        """Gives the judgement: a fingerprint of the settings and of each estimate that the rounds went by."""
        self._estimate()
        self._score()
        clusters = components(self._db.sql("select a, b from pairs").to_arrow_table())
        self._db.register("clusters", clusters.rename_columns(["node", "first_node"]))
        if settings.merge_above != "never":
            for margin in _MARGINS:
                self._merge(margin)
                self._estimate()
            self._judge_the_data()
            self._merge(0)
            self._estimate()
            while self._round < _MAX_ROUNDS and self._merge(0):
                pass
        self._score()
        self._db.register("reported", self._db.sql("select a, b from scores").to_arrow_table())
        self._run("round/5_evidence", is_match=False)
        return fingerprint(self._constants["is_person"], settings, self._estimates)

    def _merge(self, margin: int) -> bool:
        """Runs one round, and says whether it made a link."""
        self._round += 1
        self._score()
        self._run("round/4_proposals", margin=margin)
        links = self._followed_links()
        if links.num_rows:
            self._db.register("reported", links)
            self._db.register("moves", components(links).rename_columns(["node", "merged_node"]))
            self._run("round/5_evidence", "round/6_merges", is_match=True, round=self._round)
            self._is_scored = False
        return bool(links.num_rows)

    def _sizes(self) -> tuple[int, int]:
        """How many entities are left, and how many duplicates have been found.

        Exact copies tell nothing about the other records, and do not count as duplicates.
        """
        merged = self._tally(f"count(*) filter (where merged_in <= {self._round})")
        left = max(self._originals - max(merged - self._copies, 0), 1)
        return left, self._exact_duplicates + self._originals - left

    def _estimate(self) -> None:
        left, duplicates = self._sizes()
        # The odds that two entities taken at random are one. Few entities are no reason to think them all alike.
        prior = 2 * min(max(duplicates / left, 1 / 8), 4) / (left + 250)
        self._go_by(prior=round(100 * math.log2(_rounded(prior))), share_left=_rounded(left / self._originals))

    def _judge_the_data(self) -> None:
        """Lifts two doubts where the sure matches have shown that the data itself is the likelier explanation.

        Where a third of the records are duplicates, one with a name and little else is more likely another duplicate
        than a namesake. And about one person in thirty is a twin, so far more "twins" than that are given names written
        wrongly, as are those that an official number has proved to be.
        """
        self._score()
        self._db.execute(f"""
            insert into tallies by name
            select a as node, 1 as twins from scores
            where doubt = 'could be twins' and weight >= {self._constants["merge_weight"]}""")
        left, duplicates = self._sizes()
        is_repetitive = duplicates >= max(200, left / 2)
        wrong_names = self._total("count(*)", "twice_named") + self._tally("sum(wrong_names)")
        suspects = wrong_names + (self._tally("sum(twins)") if is_repetitive else 0)
        self._constants["is_judged"] = True
        self._go_by(is_repetitive=is_repetitive, has_garbled_names=suspects >= max(20, left / 20))

    def _go_by(self, **estimates: Scalar) -> None:
        self._estimates.append(estimates)
        self._is_scored &= estimates.items() <= self._constants.items()
        self._constants |= estimates

    def _score(self) -> None:
        if not self._is_scored:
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

    def _total(self, aggregate: str, rows: str) -> int:
        return int(self._rows(f"select {aggregate} from {rows}")[0][0] or 0)

    def _tally(self, aggregate: str) -> int:
        return self._total(aggregate, "tallies") + self._total(aggregate, "kept_nodes")


def _rounded(number: float) -> float:
    """To the nearest of the steps that `sql/matching/0_weights.sql` rounds counts to."""
    return float(2 ** (round(4 * math.log2(number)) / 4))


def _weight(score: float) -> int:
    """A score from 0 to 1 as log odds, in hundredths of a bit."""
    bounded = min(max(score, 1e-9), 1 - 1e-9)
    return round(100 * math.log2(bounded / (1 - bounded)))
