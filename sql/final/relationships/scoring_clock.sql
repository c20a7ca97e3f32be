/*
creates: table work.scoring_clock
asset: relationships
about: The time of the newest past event, which scores decay to, and of the next future one, which will change them.
grain: warehouse
columns:
  scored_at: timestamp
  next_event_at: timestamp
*/
with times as (
    select occurred_at from work.event_rows where $is_scoring
    union all
    select last_interaction_at from work.interaction_scores
)

select
    max(times.occurred_at) filter (where times.occurred_at <= this_run.started_at) as scored_at,
    min(times.occurred_at) filter (where times.occurred_at > this_run.started_at) as next_event_at
from times
cross join work.this_run
