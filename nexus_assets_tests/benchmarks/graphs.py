"""Time connected components beside Splink's clustering of the same links, each from and to DuckDB tables."""

import signal
import time

import duckdb
import numpy as np
import pyarrow as pa
from splink import DuckDBAPI
from splink.clustering import cluster_pairwise_predictions_at_threshold
from splink.internals.exceptions import SplinkException

from nexus_assets.identity.components import components

PATIENCE_SECONDS = 30


def compare():
    for name, (size, left, right) in {"4.5 M nodes": _forest(4_500_000), "a chain of 100,000": _chain(100_000)}.items():
        with duckdb.connect() as db:
            db.register("given", pa.table({"id_l": left, "id_r": right}))
            db.execute(f"create table links as from given; create table nodes as select range as id from range({size})")
            (ours, count), (theirs, their_count) = _timed(_nexus, db, size), _timed(_splink, db, size)
        assert their_count in (count, None)
        ending = "" if their_count else ", and unfinished"
        print(f"{name}: Nexus {ours:.3f} s, Splink {theirs:.2f} s{ending}: {theirs / ours:.1f} x", flush=True)


def _forest(size):
    """Small groups, as people's identifiers make: each node after a group's first links to an earlier one."""
    random = np.random.default_rng(1)
    nodes = np.arange(size)
    first = np.maximum.accumulate(np.where(random.random(size) < 0.4, nodes, 0))
    linked = np.flatnonzero(nodes > first)
    keys = random.permutation(size)
    return size, keys[linked], keys[random.integers(first[linked], linked)]


def _chain(size):
    return size, np.arange(size - 1), np.arange(1, size)


def _nexus(db, size):
    db.register("found", components(db.sql("from links").to_arrow_table()))
    db.execute("create table components as from found")
    return size - db.sql("select count(*) from components where identifier_key != component_key").fetchall()[0][0]


def _splink(db, _):
    clusters = cluster_pairwise_predictions_at_threshold("nodes", "links", DuckDBAPI(connection=db), "id")
    return db.sql(f"select count(*) from {clusters.physical_name} where id = cluster_id").fetchall()[0][0]


def _timed(work, db, size):
    """The seconds taken and the number of components, which is None if time ran out."""

    def give_up(*_):
        raise TimeoutError

    signal.signal(signal.SIGALRM, give_up)
    signal.alarm(PATIENCE_SECONDS)
    started = time.perf_counter()
    try:
        count = work(db, size)
    except (TimeoutError, SplinkException):
        if time.perf_counter() - started < PATIENCE_SECONDS:
            raise
        count = None
    signal.alarm(0)
    return time.perf_counter() - started, count
