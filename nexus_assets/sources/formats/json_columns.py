"""Give a table's JSON columns the fields and lists that the same rows would have in a JSON file."""

from dataclasses import replace

from duckdb import DuckDBPyConnection

from nexus_assets.quoting import literal
from nexus_assets.sources.formats.batches import Batch, Column, FileOptions, fold
from nexus_assets.sources.formats.documents import documents_batch


def with_json_fields(db: DuckDBPyConnection, batch: Batch, options: FileOptions) -> Batch:
    """Many databases keep JSON as text, so a column counts as JSON when all its values are objects or arrays."""
    wanted = (*options.expected, *options.optional)
    parents = {fold(name.partition(".")[0]) for name in wanted}
    read = [each for each in batch.columns if not options.expected or fold(each.name) in parents]
    found = [each for each in read if each.type in ("VARCHAR", "JSON") and not each.has_fields]
    found = [each for each in found if _is_json(db, batch, each)]
    if not found:
        return batch
    others = {f"plain_{number}": each for number, each in enumerate(batch.columns) if each not in found}
    cells = [f"{batch.key} as file_key", *(f"{each.sql} as {alias}" for alias, each in others.items())]
    document = ", ".join(f"{literal(each.name)}, nullif({each.sql}::varchar, '')::json" for each in found)
    relation = f"(select {', '.join(cells)}, json_object({document}) as json from {batch.relation})"
    documents = documents_batch(db, relation, batch.files, options)

    names = {fold(each.name) for each in found}
    columns = [replace(each, sql=alias) for alias, each in others.items()]
    fields = [replace(each, sql="null::varchar") for each in found] if documents.is_empty else list(documents.columns)
    # Until a column has some field, no field's name can be told to be misspelled.
    bare = names - {fold(each.name.partition(".")[0]) for each in fields if "." in each.name}
    absent = {fold(name): name for name in wanted if fold(name.partition(".")[0]) in bare}
    known = {fold(each.name) for each in (*columns, *fields)}
    fields += [Column(name, "null::varchar") for folded, name in absent.items() if folded not in known]
    return replace(batch, relation=documents.relation, key="file_key", columns=(*columns, *fields))


def _is_json(db: DuckDBPyConnection, batch: Batch, column: Column) -> bool:
    text = f"{column.sql}::varchar"
    is_document = f"(ltrim({text})[1] in ('{{', '[') or {text} = 'null') and json_valid({text})"
    other = f"select 1 from {batch.relation} where {text} != '' and not ({is_document}) limit 1"
    return not db.execute(other).fetchall()
