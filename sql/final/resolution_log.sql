/*
creates: view resolution_log
about: What happened to each id, run by run.
grain: birth, merge, split or retirement
key: [run_id, action, entity_id, previous_entity_id]
checked_on: work.live_entities where in_scope(entity_key, scope.affected)
columns:
  run_id: integer, The run, counted from 1.
  logged_at: timestamp, When that run started, in UTC.
  action: varchar, One of `birth`, `merge`, `split` and `retirement`. An entity that returns is born again.
  entity_type: varchar, The kind of entity.
  entity_id: varchar, The id that was born, that absorbed another, that split off, or that is gone.
  previous_entity_id: varchar, For a merge, the id absorbed; for a split, the id that the part had.
*/
with entries as (
    select born_run as run_id, 'birth' as action, entity_type, entity_id, null as previous_entity_id
    from work.live_entities
    union all
    select born_run, 'birth', entity_type, entity_id, null
    from work.retired_ids
    union all
    select run_id, action, entity_type, entity_id, previous_entity_id
    from work.id_changes
)

select
    run_id,
    runs.started_at as logged_at,
    entries.action,
    entries.entity_type,
    entries.entity_id,
    entries.previous_entity_id
from entries
inner join work.runs using (run_id)
