/*
creates: table scope.changed_entities
about: The entities whose row may have changed.
grain: entity key and id
*/
select entity_key, entity_id
from changes.live_entities

union

select entity_key, entity_id
from work.live_entities
semi join scope.affected on live_entities.entity_key = affected.identifier_key

union

select entity_key, entity_id
from work.live_entities
semi join changes.computed_traits using (entity_id)

union

-- When a trait's name comes or goes, so does its column, and every row is written again.
select entity_key, entity_id
from work.live_entities
where exists (select 1 from changes.trait_names)
