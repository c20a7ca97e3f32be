/*
creates: table scope.revalued
about: The exact entities in which something that matching goes by has changed.
grain: exact entity
only_if: has_matching
columns:
  entity_type: varchar
  entity_key: bigint
*/
select cast(entity_type as varchar) as entity_type, entity_key from changes.match_values
union
select cast(entity_type as varchar), entity_key from changes.match_entities
union
select cast(entity_type as varchar), entity_key from changes.match_quotas
