/*
creates: table work.state_clock
asset: states
layer: states
about: >
  The moments on either side of now at which any state starts or ends. Until the second one comes, what is current
  stays current, so nothing that reads the states needs building again. `clock_key` is always 1: with a key, the
  row is written only when it differs.
grain: project
key: [clock_key]
replaces: clock_key = 1
columns:
  clock_key: integer
  last_change_at: timestamp
  next_change_at: timestamp
*/
with moments as (
    select state_entered_at as moment from work.state_intervals
    union all
    select state_exited_at as moment from work.state_intervals
)

select
    1 as clock_key,
    coalesce(max(moment) filter (where moment <= started_at), timestamp '0001-01-01') as last_change_at,
    min(moment) filter (where moment > started_at) as next_change_at
from moments
cross join work.this_run
