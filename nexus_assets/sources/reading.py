"""Turn the inputs of one feed into rows of the shapes in `shapes.py`."""

from collections.abc import Mapping

import duckdb
from duckdb import DuckDBPyConnection

from nexus_assets.config.project import Project
from nexus_assets.config.sources import Source, SourceTable
from nexus_assets.errors import NexusError
from nexus_assets.quoting import literal
from nexus_assets.sources.feeds import Input, open_inputs
from nexus_assets.sources.formats.batches import Batch, FileOptions
from nexus_assets.sources.formats.files import cause_of, open_files
from nexus_assets.sources.formats.queries import open_dbt, open_sql
from nexus_assets.sources.mapping.conversion import Converter
from nexus_assets.sources.mapping.mappings import read_mapping
from nexus_assets.sources.mapping.switches import apply_switches, is_wanted
from nexus_assets.sources.mapping.tables import REQUIRED, read_table, table_columns
from nexus_assets.sources.mapping.traits import settle_traits
from nexus_assets.sources.shapes import select_shape


def read_feed(db: DuckDBPyConnection, project: Project, inputs: Mapping[int, Input]) -> dict[str, str]:
    """One SELECT for each shape that the feed gives. `inputs` are by their `input_key`.

    The SELECTs may read tables named `scratch.read_*`, which the caller drops when it has done with them.
    """
    first = next(iter(inputs.values()))
    feed = first.feed
    files = open_inputs(db, project, inputs)
    converter = Converter(db, feed.source, {file.key: file for file in files})
    _check_date_formats(db, feed.source)
    if feed.table:
        if not is_wanted(feed.source, feed.table):
            return {}
        selects = read_table(converter, feed.table, _open_table(converter, project, feed.table, first))
    elif feed.mapping:
        selects = read_mapping(converter, project, feed, feed.mapping)
    else:
        from nexus_assets.sources.connectors import read_connector

        selects = read_connector(db, project, feed, files)
    selects = settle_traits(converter, project.settings.trait_types, apply_switches(feed.source, selects))
    if decoded := [f"({file.key}, {literal(encoding)})" for file in files for encoding in file.decoded_as]:
        columns = select_shape("encodings", {"input_key": "input_key", "encoding": "encoding"})
        selects["encodings"] = f"select {columns} from (values {', '.join(decoded)}) as decoded (input_key, encoding)"
    source = f"coalesce(source, {literal(feed.source.name)})"
    return {shape: f"select * replace ({source} as source) from ({select})" for shape, select in selects.items()}


def _check_date_formats(db: DuckDBPyConnection, source: Source) -> None:
    for each in source.date_format:
        try:
            db.execute(f"select try_strptime('', {literal(each)})")
        except duckdb.InvalidInputException as error:
            raise NexusError(f"date_format: {cause_of(error)}", place=f"source {source.name!r}") from None


def _open_table(converter: Converter, project: Project, name: SourceTable, first: Input) -> list[Batch]:
    db, source, files = converter.db, converter.source, list(converter.files.values())
    table = source.tables[name]
    if table.sql:
        return [open_sql(db, project, first, files[0])]
    if table.dbt:
        return [open_dbt(db, files[0])]
    options = FileOptions(REQUIRED[name], tuple(table_columns(name)), table.sheet, table.root, source.encoding)
    return open_files(db, files, options)
