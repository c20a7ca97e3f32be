/*
creates: view source_entity_traits
about: Every usable trait that the sources gave, with its file.
grain: distinct trait row of a file
key: [source_trait_id]
checked_on: work.trait_rows where in_scope(input_key, scope.inputs)
columns:
  source_trait_id: varchar, Surrogate key.
  event_id: varchar, The event in which the value was seen.
  entity_type: varchar, The kind of entity.
  identifier_type: varchar, The type of the identifier that names the entity.
  identifier_value: varchar, That identifier, normalised.
  trait_name: varchar, In lower case, with `_` for spaces.
  trait_value: varchar, The value as text, or null if the source cleared it.
  source: varchar, The system that gave the row.
  file: varchar, The file that holds the row.
  occurred_at: timestamp, The row's own time in UTC.
*/
with traits as (
    select distinct
        traits.event_id,
        identifiers.entity_type,
        identifiers.identifier_type,
        identifiers.identifier_value,
        traits.trait_name,
        traits.trait_value,
        traits.source,
        inputs.path as file,
        traits.occurred_at
    from work.trait_rows as traits
    inner join work.identifiers using (identifier_key)
    inner join work.inputs using (input_key)
)

select
    'src_trt_' || surrogate_key(
        event_id, entity_type, identifier_type, identifier_value, trait_name, trait_value, source, file,
        epoch_us(occurred_at)
    ) as source_trait_id,
    event_id,
    entity_type,
    identifier_type,
    identifier_value,
    trait_name,
    trait_value,
    source,
    file,
    occurred_at
from traits
