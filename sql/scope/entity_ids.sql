/*
creates: table scope.entity_ids
about: The ids of the entities whose row may have changed.
grain: entity
columns:
  entity_id: varchar
*/
select entity_id
from scope.changed_entities
