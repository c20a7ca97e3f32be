/*
creates: table scope.entities
about: The keys of the entities whose row may have changed.
grain: entity
*/
select entity_key
from scope.changed_entities
