/*
creates: table scratch.former_ids
about: The id that each entity key stood for before this run.
grain: entity that the run can reach
*/
select entity_key, entity_id
from previous.live_entities
where in_scope(entity_key, scope.affected)
