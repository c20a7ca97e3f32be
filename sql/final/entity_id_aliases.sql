/*
creates: view entity_id_aliases
about: Maps each id that a merge retired straight to the live id.
grain: retired id
key: [previous_entity_id]
references: {entity_id: work.live_entities}
columns:
  previous_entity_id: varchar, The retired id.
  entity_id: varchar, The live id.
  entity_type: varchar, The kind of entity.
*/
select entity_id as previous_entity_id, successor_id as entity_id, entity_type
from work.retired_ids
where successor_id is not null
