/*
creates: table scratch.unscreened_previous_id_map
asset: resolved_{type}_identifiers
about: The id that each identifier had before this run.
grain: identifier
*/
select
    identifier_entities.identifier_key,
    identifier_entities.first_seen_at,
    live_entities.entity_id
from previous.identifier_entities
inner join previous.live_entities using (entity_key)
where in_scope(identifier_entities.identifier_key, scope.affected)
