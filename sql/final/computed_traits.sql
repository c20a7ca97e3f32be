/*
creates: table computed_traits
layer: computed
about: Traits that your own models work out after resolution. One of these beats an observed value.
grain: entity and trait
key: [entity_id, trait_name]
references: {entity_id: work.live_entities}
columns:
  computed_trait_id: varchar, Surrogate key.
  entity_id: varchar, The entity's lasting id.
  entity_type: varchar, The kind of entity.
  trait_name: varchar, In lower case, with `_` for spaces.
  trait_value: varchar, The value as text.
  source: varchar, The source that the model names.
*/
with computed as (
    select entity_id, trait_name, trait_value, min(source) as source
    from work.computed_rows
    group by entity_id, trait_name, trait_value
)

select
    'ct_' || surrogate_key(computed.entity_id, computed.trait_name, computed.trait_value) as computed_trait_id,
    computed.entity_id,
    live_entities.entity_type,
    computed.trait_name,
    computed.trait_value,
    computed.source
from computed
inner join work.live_entities using (entity_id)
