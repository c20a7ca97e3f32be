/*
creates: table scope.rematched_types
about: The entity types for which matching has to run.
grain: entity type
only_if: has_matching
columns:
  entity_type: varchar
*/
select distinct entity_type
from scope.revalued
