/*
creates: table work.runs
asset: resolution_log
about: Every run that was published.
grain: run
key: [run_id]
kind: log
columns:
  run_id: integer
  started_at: timestamp
*/
select run_id, started_at
from work.this_run
