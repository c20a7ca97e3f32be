/*
creates: table scratch.former_entities
about: The rows of `entities` before this run, to be compared with the new ones trait by trait.
grain: entity that the run can reach
kind: report
*/
select *
from previous.entities
where in_scope(entity_id, scope.entity_ids)
