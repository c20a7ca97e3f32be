/*
creates: table work.cleared_traits
asset: resolved_entity_traits
about: >
  Each time that a source cleared a trait. That ends the values which the source gave after `previous_cleared_at` and up
  to `cleared_at`. Other sources' values stay.
grain: entity, trait, source and time
key: [entity_key, trait_name, source, cleared_at]
replaces: in_scope(entity_key, scope.affected)
columns:
  entity_key: bigint
  trait_name: label
  source: label
  cleared_at: timestamp
  previous_cleared_at: timestamp
*/
with clearings as (
    select distinct
        members.entity_key,
        traits.trait_name,
        traits.source,
        coalesce(traits.occurred_at, timestamp '0001-01-01') as cleared_at
    from work.dated_traits as traits
    inner join work.identifier_entities as members using (identifier_key)
    where traits.trait_value is null and in_scope(members.entity_key, scope.affected)
)

select
    entity_key,
    trait_name,
    source,
    cleared_at,
    lag(cleared_at) over (partition by entity_key, trait_name, source order by cleared_at) as previous_cleared_at
from clearings
