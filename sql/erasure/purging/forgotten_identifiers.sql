/*
creates: table scratch.forgotten_identifiers
about: >
  What the dictionary loses at the end of the run. A new erasure also takes every identifier that has left the sources
  and that no id is known by, since nothing tells whose those were.
grain: identifier
*/
with remembered as (
    select identifier_key from work.identifier_rows
    union all
    select identifier_key from work.rejection_rows
    union all
    select identifier_key from work.sightings
    union all
    select identifier_key from work.identifier_entities
    union all
    select identifier_key from work.pending_identifiers
    union all
    select identifier_key from work.lost_identifiers
    union all
    select founder_key from work.retired_ids
    union all
    select founder_key from work.live_entities
)

select identifier_key from scratch.purged_identifiers
union
select identifier_key
from work.identifiers
anti join remembered using (identifier_key)
where $is_erasing
