/*
creates: view resolved_entity_traits
about: The observed value that wins for each entity and trait, and where it came from.
grain: entity and trait
key: [entity_id, trait_name]
checked_on: work.winning_traits where in_scope(entity_key, scope.affected)
columns:
  entity_trait_id: varchar, Surrogate key.
  entity_id: varchar, The entity's lasting id.
  entity_type: varchar, The kind of entity.
  trait_name: varchar, In lower case, with `_` for spaces.
  trait_value: varchar, The winning value, as text.
  source: varchar, The source that gave it.
  occurred_at: timestamp, When it was observed.
*/
select
    'trt_' || surrogate_key(live_entities.entity_id, winning_traits.trait_name) as entity_trait_id,
    live_entities.entity_id,
    live_entities.entity_type,
    winning_traits.trait_name,
    winning_traits.trait_value,
    winning_traits.source,
    winning_traits.occurred_at
from work.winning_traits
inner join work.live_entities using (entity_key)
