"""Tables that are folders of files. A log says which files are current, and the others hold old rows."""

from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any

from nexus_assets.errors import NexusError
from nexus_assets.sources.places.entry import Entry
from nexus_assets.stores.environment import driver
from nexus_assets.stores.objects import explained, is_url, store_variables

LOG = "_delta_log"


def find(root: Path, path: str) -> Entry:
    """A Delta table's current version."""
    with explained(root, path):
        table = _table(root, path)
        size = sum(table.get_add_actions().column("size_bytes").to_pylist())
        return Entry("delta", path, (table.metadata().id, table.version()), size)


def copy(root: Path, entry: Entry, target: Path) -> None:
    """Writes its current rows as one Parquet file."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    with explained(root, entry.path):
        # Unlike a scan of the current files, a query applies deletion vectors.
        query = driver("deltalake", "delta", entry.path).QueryBuilder().register("given", _table(root, entry.path))
        rows = pa.RecordBatchReader.from_stream(query.execute("select * from given"))
        with pq.ParquetWriter(target, rows.schema) as writer:
            for batch in rows:
                writer.write_batch(batch)


def refuse_table_files(paths: Iterable[str], list_folder: Callable[[str], Collection[str]], prefix: str = "") -> None:
    """Refuses Parquet files that belong to a Delta, Iceberg or Hudi table. Messages put `prefix` before a path."""

    @cache
    def names_in(folder: PurePosixPath) -> Collection[str]:
        with suppress(OSError):
            return list_folder(str(folder))
        return ()

    files = (PurePosixPath(path) for path in paths if path.lower().endswith(".parquet"))
    for folder in sorted({folder for file in files for folder in file.parents}):
        names, place = names_in(folder), f"{prefix}{folder}"
        if LOG in names:
            raise NexusError(f"it is a Delta table, whose files hold old rows too. Write files: {place}", place=place)
        is_iceberg = "metadata" in names and any(".metadata.json" in name for name in names_in(folder / "metadata"))
        if is_iceberg or ".hoodie" in names:
            kind = "an Iceberg" if is_iceberg else "a Hudi"
            raise NexusError(f"it is {kind} table, which Nexus cannot read. Export its rows as Parquet.", place=place)


def _table(root: Path, path: str) -> Any:
    deltalake = driver("deltalake", "delta", path)
    if not is_url(path):
        return deltalake.DeltaTable(root / path)
    options = store_variables(root)
    if options.get("AWS_ENDPOINT_URL", "").startswith("http://"):
        options.setdefault("AWS_ALLOW_HTTP", "true")
    return deltalake.DeltaTable(path, storage_options=options)
