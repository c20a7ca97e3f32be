/*
creates: table work.id_changes
asset: resolution_log
about: Every merge, split, retirement and return. A new id needs no row, because its `born_run` records it.
grain: change to an id
kind: log
purges: >-
  entity_id in (select entity_id from scratch.purged_ids)
  or previous_entity_id in (select entity_id from scratch.purged_ids)
columns:
  run_id: integer
  action: label
  entity_type: label
  entity_id: varchar
  previous_entity_id: varchar
*/
with moves as (
    select
        case when live_id is null then 'retirement' when live_id = entity_id then 'birth' else 'merge' end as action,
        entity_type,
        coalesce(live_id, entity_id) as entity_id,
        case when live_id != entity_id then entity_id end as previous_entity_id
    from scratch.successors
    where
        live_id is distinct from case when was_live then entity_id else successor_id end
        -- A merged id that is live again is logged below, as a split.
        and (successor_id is null or live_id is distinct from entity_id)

    union all

    select
        'split' as action,
        live_entities.entity_type,
        live_entities.entity_id,
        previous_parts.entity_id as previous_entity_id
    from scratch.previous_parts
    inner join scratch.successors on previous_parts.entity_id = successors.entity_id
    inner join work.live_entities on previous_parts.entity_key = live_entities.entity_key
    where live_entities.entity_id is distinct from successors.live_id
)

select this_run.run_id, moves.action, moves.entity_type, moves.entity_id, moves.previous_entity_id
from moves
cross join work.this_run
