/*
creates: view entity_traits
about: Traits from all sources, by identifier, dated, with rows that were delivered twice made one.
grain: observed value
key: [entity_trait_id]
checked_on: work.trait_rows where in_scope(input_key, scope.inputs)
columns:
  entity_trait_id: varchar, Surrogate key.
  event_id: varchar, The event in which the value was seen.
  entity_type: varchar, The kind of entity.
  identifier_type: varchar, The type of the identifier that names the entity.
  identifier_value: varchar, That identifier, normalised.
  trait_name: varchar, In lower case, with `_` for spaces.
  trait_value: varchar, The value as text, or null if the source cleared it.
  source: varchar, The system that gave the row.
  occurred_at: timestamp, The row's time, or else its event's.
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
        traits.occurred_at
    from work.dated_traits as traits
    inner join work.identifiers using (identifier_key)
)

select
    'trt_' || surrogate_key(
        event_id, entity_type, identifier_type, identifier_value, trait_name, trait_value, source, epoch_us(occurred_at)
    ) as entity_trait_id,
    traits.*
from traits
