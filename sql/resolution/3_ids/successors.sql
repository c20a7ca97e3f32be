/*
creates: table scratch.successors
asset: resolved_{type}_identifiers
about: The live id that each former id leads to after this run, or null if its entity is gone.
grain: former id
*/
with claimed as (
    select id_candidates.entity_id, id_candidates.entity_key, id_candidates.founder_key, kept.entity_id as live_id
    from scratch.id_candidates
    inner join scratch.id_candidates as kept on id_candidates.entity_key = kept.entity_key and kept.is_kept
)

select
    previous_ids.* exclude (founder_key),
    coalesce(own.founder_key, strongest.identifier_key, previous_ids.founder_key) as founder_key,
    -- A merged id whose founder has left the sources goes wherever its survivor goes.
    coalesce(own.live_id, case when refused_successors.entity_id is null then inherited.live_id end) as live_id
from scratch.previous_ids
left join claimed as own on previous_ids.entity_id = own.entity_id
left join claimed as inherited on previous_ids.successor_id = inherited.entity_id
left join scratch.refused_successors
    on previous_ids.entity_id = refused_successors.entity_id and inherited.entity_key = refused_successors.entity_key
left join scratch.previous_parts as strongest on previous_ids.entity_id = strongest.entity_id and strongest.position = 1
