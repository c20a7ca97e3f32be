/*
creates: view work.snapshots
about: >
  Each snapshot but a feed's first, and when the one before it was taken. If a row is dated before the previous
  snapshot but was not in it, the row only takes effect from its own snapshot.
grain: feed and snapshot time
*/
select distinct
    feed,
    next_snapshot_at as snapshot_at,
    snapshot_at as previous_snapshot_at
from work.inputs
where next_snapshot_at is not null
