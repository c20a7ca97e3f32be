/*
creates: table scope.entity_ids
about: The ids of the entities whose row may have changed.
grain: entity
*/
select entity_id
from scope.changed_entities
