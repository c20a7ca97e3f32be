/*
creates: table scratch.unscreened_previous_ids
asset: resolved_{type}_identifiers
about: Every id, live or retired, that this run may move.
grain: id
*/
select
    entity_id,
    entity_type,
    true as was_live,
    null as successor_id,
    founder_key,
    first_seen_at,
    born_run,
    null as retired_run
from previous.live_entities
where in_scope(entity_key, scope.affected)

union all

select entity_id, entity_type, false as was_live, successor_id, founder_key, first_seen_at, born_run, retired_run
from previous.retired_ids
where
    in_scope(founder_key, scope.affected)
    or successor_id in (select previous_id_map.entity_id from scratch.previous_id_map)
