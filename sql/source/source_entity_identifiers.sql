/*
creates: view source_entity_identifiers
about: Every usable identifier that the sources gave, as it was written, with its file.
grain: distinct identifier row of a file
key: [source_identifier_id]
checked_on: work.identifier_rows where in_scope(input_key, scope.inputs)
columns:
  source_identifier_id: varchar, Surrogate key.
  event_id: varchar, The event that named the identifier.
  edge_id: varchar, A digest that the rows of one record share.
  entity_type: varchar, The kind of entity.
  identifier_type: varchar, Such as `email` or `user_id`.
  identifier_value: varchar, The value before normalising.
  role: varchar, The entity's part in the event.
  source: varchar, The system that gave the row.
  file: varchar, The file that holds the row.
  occurred_at: timestamp, The row's own time in UTC.
*/
with mentions as (
    select distinct
        mentions.event_id,
        hex(mentions.record_key) as edge_id,
        identifiers.entity_type,
        identifiers.identifier_type,
        coalesce(mentions.spelling, identifiers.identifier_value) as identifier_value,
        mentions.role,
        mentions.source,
        inputs.path as file,
        mentions.occurred_at
    from work.identifier_rows as mentions
    inner join work.identifiers using (identifier_key)
    inner join work.inputs using (input_key)
)

select
    'src_idf_' || surrogate_key(
        event_id, edge_id, entity_type, identifier_type, identifier_value, role, source, file, epoch_us(occurred_at)
    ) as source_identifier_id,
    event_id,
    edge_id,
    entity_type,
    identifier_type,
    identifier_value,
    role,
    source,
    file,
    occurred_at
from mentions
