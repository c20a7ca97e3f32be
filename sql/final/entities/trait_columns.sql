/*
creates: view ephemeral.trait_columns
asset: entities
about: Each entity's traits, side by side. A computed value beats an observed one.
grain: entity with a trait
kind: pivot
pivot:
  names: work.trait_names
  of: trait
  limit: 2100
  reserved: [entity_id, entity_type, first_seen_at, last_updated_at, primary_source]
*/
with computed as (
    select live_entities.entity_key, computed_traits.trait_name, computed_traits.trait_value
    from computed_traits
    inner join work.live_entities using (entity_id)
    where in_scope(live_entities.entity_key, scope.entities)
)

-- No trait's name has a space, so none can clash with the key's.
select entity_key as "entity key", trait_name as name, trait_value as value from computed
union all
select entity_key, trait_name, trait_value
from work.winning_traits
anti join computed using (entity_key, trait_name)
where in_scope(entity_key, scope.entities)
