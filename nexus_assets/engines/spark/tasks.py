"""What runs in Python on the executors. Each task has a DuckDB of its own, so files and text are read as ever."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

import duckdb
import pyarrow as pa

from nexus_assets.config.project import Project
from nexus_assets.connecting import open_duckdb
from nexus_assets.engines.protocol import statement_error
from nexus_assets.errors import NexusError
from nexus_assets.identity.macros import install_macros
from nexus_assets.quoting import literal
from nexus_assets.sources.feeds import Input
from nexus_assets.sources.reading import read_feed

_BYTES_PER_TASK = 32 << 20


def connect(phone_region: str | None) -> duckdb.DuckDBPyConnection:
    """An empty database with the macros. It uses one core, as a task should."""
    db = open_duckdb(threads=1)
    install_macros(db, phone_region)
    return db


def share_out(inputs: Mapping[int, Input]) -> list[dict[int, Input]]:
    """The inputs for each task: files of one feed, together if they are small."""
    shares: dict[str, list[dict[int, Input]]] = defaultdict(list)
    room: dict[str, int] = defaultdict(int)
    for key, each in inputs.items():
        feed, size = each.feed.name, each.size
        if size >= room[feed]:
            shares[feed].append({})
            room[feed] = _BYTES_PER_TASK
        shares[feed][-1][key] = each
        room[feed] -= size
    return [share for of_feed in shares.values() for share in of_feed]


def read_share(project: Project, folders: Mapping[str, Path], inputs: Mapping[int, Input]) -> NexusError | None:
    """Write some inputs' rows into each shape's folder. A problem is returned, since a retry would not cure it."""
    with TemporaryDirectory(prefix="nexus-") as spill, connect(project.settings.phone_region) as db:
        db.execute(f"set temp_directory = {literal(spill)}; set file_search_path = {literal(str(project.root))}")
        db.execute("set preserve_insertion_order = false; attach ':memory:' as scratch")
        if project.settings.memory_limit:
            db.execute(f"set memory_limit = {literal(project.settings.memory_limit)}")
        try:
            for shape, select in read_feed(db, project, inputs).items():
                # Spark passes over names that start with a dot, and a second attempt replaces the first one's file.
                unfinished = folders[shape] / f".{uuid4().hex}"
                db.execute(f"copy ({select}) to {literal(str(unfinished))} (format parquet)")
                unfinished.replace(folders[shape] / f"{min(inputs)}.parquet")
        except NexusError as error:
            return error
        except (duckdb.DataError, duckdb.InvalidInputException) as error:
            return statement_error(error, next(iter(inputs.values())).path)
    return None


def evaluator(select: str, phone_region: str | None) -> Callable[..., pa.Array]:
    """A function of Arrow arrays, which `select` reads as the columns `_0`, `_1` and so on of `operands`."""

    def evaluate(*arrays: pa.Array) -> pa.Array:
        return evaluate_on(select, phone_region, arrays)

    return evaluate


def evaluate_on(select: str, phone_region: str | None, arrays: tuple[pa.Array, ...]) -> pa.Array:
    db = _shared_connection(phone_region)
    db.register("operands", pa.table(list(arrays), names=[f"_{number}" for number in range(len(arrays))]))
    return db.sql(select).to_arrow_table().column(0).combine_chunks()


def on_whole_partition(
    function: Callable[[pa.Table], pa.Table], batches: Iterator[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    if gathered := list(batches):
        yield from function(pa.Table.from_batches(gathered)).to_batches()


_shared_connection = cache(connect)
