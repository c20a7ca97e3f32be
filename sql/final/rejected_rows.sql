/*
creates: view rejected_rows
about: Every row or value that could not be used, and why. An empty cell is simply absent, and is not listed.
grain: unusable value
key: [source, file, reason, value, field, entity_type, event_id, occurrence]
partitioned_by: null
warn_by: reason
columns:
  source: varchar, The system that gave it.
  file: varchar, The file that holds it.
  reason: varchar, Such as `placeholder` or `unreadable time`; `erased` for a new record of an erased entity.
  value: varchar, The value as written; for a relationship of an entity with itself, its id.
  field: varchar, The column, identifier type, trait or relationship type that it was for.
  entity_type: varchar, The kind of entity, where known.
  event_id: varchar, The row's event, where it has one.
  occurrence: bigint, Counts rows that are otherwise alike, from 1.
  file_row: bigint, The row as a spreadsheet numbers it; in JSON and Parquet, the record counted from 1.
*/
with rejections as (
    select
        rejections.source,
        inputs.path as file,
        rejections.reason,
        rejections.value,
        rejections.field,
        rejections.entity_type,
        rejections.event_id,
        rejections.file_row
    from work.rejection_rows as rejections
    inner join work.inputs using (input_key)

    union all

    select
        declared.source,
        declared.path,
        'relationship with itself',
        live_entities.entity_id,
        declared.relationship_type,
        live_entities.entity_type,
        null,
        null
    from work.declared_relationships as declared
    inner join work.live_entities on declared.a_key = live_entities.entity_key
    where declared.a_key = declared.b_key

    union all

    select
        'overrides',
        'overrides.csv',
        'override of an unknown identifier',
        identifier_value,
        identifier_type,
        entity_type,
        null,
        null
    from work.unused_overrides
)

select
    source,
    file,
    reason,
    value,
    field,
    entity_type,
    event_id,
    cast(
        row_number() over (partition by source, file, reason, value, field, entity_type, event_id order by file_row)
        as bigint
    ) as occurrence,
    file_row
from rejections
