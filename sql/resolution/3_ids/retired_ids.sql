/*
creates: table work.retired_ids
asset: resolved_{type}_identifiers
about: Ids that are no longer live. `successor_id` is the live id after a merge, and null if the entity is gone.
grain: retired id
key: [entity_id]
references: {successor_id: work.live_entities.entity_id}
replaces: entity_id in (select entity_id from scratch.previous_ids)
purges: entity_id in (select entity_id from scratch.purged_ids)
columns:
  entity_id: varchar
  entity_type: label
  successor_id: varchar
  founder_key: bigint
  first_seen_at: timestamp
  born_run: integer
  retired_run: integer
*/
select
    successors.entity_id,
    successors.entity_type,
    successors.live_id as successor_id,
    successors.founder_key,
    successors.first_seen_at,
    successors.born_run,
    coalesce(successors.retired_run, this_run.run_id) as retired_run
from scratch.successors
cross join work.this_run
where successors.live_id is distinct from successors.entity_id
