"""Connected components on Spark, by randomised contraction (Bögeholz, Brand and Todor, 2020)."""

from collections.abc import Callable
from functools import partial

from pyspark.sql import DataFrame
from pyspark.sql import functions as sql

from nexus_assets.engines.spark.tasks import on_whole_partition
from nexus_assets.identity.components import components

LINKS_FOR_ONE_TASK = 100_000
_COMPONENTS = "identifier_key long, component_key long"

Keep = Callable[[DataFrame], tuple[DataFrame, int]]
"""Writes rows out, so that no later step works them out again, and counts them."""


def find_components(links: DataFrame, keep: Keep, links_for_one_task: int = LINKS_FOR_ONE_TASK) -> DataFrame:
    """Each round merges every key into the neighbour with the least hash, until one task can finish the job."""
    links, count = keep(links.toDF("one", "other"))
    rounds: list[DataFrame] = []
    while count > links_for_one_task:
        leaders, _ = keep(_leaders(links, salt=len(rounds)))
        rounds.append(leaders)
        links, count = keep(_contracted(links, leaders))
    labels = links.repartition(1).mapInArrow(partial(on_whole_partition, components), _COMPONENTS) if count else links
    if not rounds:
        return labels
    for leaders in reversed(rounds):
        inherited = leaders.join(labels.toDF("leader", "label"), "leader", "left")
        labels, _ = keep(inherited.select("key", sql.coalesce("label", "leader").alias("label")))
    least = labels.groupBy("label").agg(sql.min("key").alias("least"))
    return labels.join(least, "label").select("key", "least")


def _leaders(links: DataFrame, salt: int) -> DataFrame:
    """The hash only orders keys, with the key itself to break a tie, so a collision does no harm."""
    neighbours = links.selectExpr("inline(array(struct(one, other), struct(other as one, one as other)))")
    lots = ", ".join(f"struct(xxhash64({end}, {salt}) as lot, {end} as key)" for end in ("one", "other"))
    return neighbours.groupBy("one").agg(sql.expr(f"min(least({lots})).key")).toDF("key", "leader")


def _contracted(links: DataFrame, leaders: DataFrame) -> DataFrame:
    ends = links.join(leaders.toDF("one", "a"), "one").join(leaders.toDF("other", "b"), "other")
    return ends.where("a != b").selectExpr("least(a, b) as one", "greatest(a, b) as other").distinct()
