/*
creates: table scope.entities
about: The keys of the entities whose row may have changed.
grain: entity
columns:
  entity_key: bigint
*/
select entity_key
from scope.changed_entities
