/*
creates: table scope.rematched_types
about: >
  The entity types in which something that matching goes by has changed. How rare a value is depends on every entity, so
  a type is matched as a whole or not at all.
grain: entity type
only_if: has_matching
columns:
  entity_type: varchar
*/
select cast(entity_type as varchar) as entity_type from changes.match_values
union
select cast(entity_type as varchar) from changes.match_entities
union
select cast(entity_type as varchar) from changes.match_quotas
