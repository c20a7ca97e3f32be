/*
creates: view entity_identifiers
about: Identifiers from all sources, normalised and dated, with rows that were delivered twice made one.
grain: sighting of an identifier
key: [entity_identifier_id]
checked_on: work.identifier_rows where in_scope(input_key, scope.inputs)
columns:
  entity_identifier_id: varchar, Surrogate key.
  event_id: varchar, The event that named the identifier.
  edge_id: varchar, A digest that the rows of one record share.
  entity_type: varchar, The kind of entity.
  identifier_type: varchar, Such as `email` or `user_id`.
  identifier_value: varchar, The normalised value.
  role: varchar, The entity's part in the event.
  source: varchar, The system that gave the row.
  occurred_at: timestamp, The row's time, or else its event's.
*/
with mentions as (
    select distinct
        mentions.event_id,
        hex(mentions.record_key) as edge_id,
        identifiers.entity_type,
        identifiers.identifier_type,
        identifiers.identifier_value,
        mentions.role,
        mentions.source,
        mentions.occurred_at
    from work.dated_identifiers as mentions
    inner join work.identifiers using (identifier_key)
)

select
    'idf_' || surrogate_key(
        event_id, edge_id, entity_type, identifier_type, identifier_value, role, source, epoch_us(occurred_at)
    ) as entity_identifier_id,
    mentions.*
from mentions
