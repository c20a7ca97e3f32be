/*
creates: table scratch.forgotten_identifiers
about: >
  What the dictionary loses, which is the suppressed identifiers and any that no remaining id is known by,
  since nothing tells whose those were.
grain: identifier
*/
with known_by as (
    select identifier_key, entity_id from previous.identifier_entities inner join previous.live_entities using (entity_key)
    union all
    select identifier_key, entity_id from previous.lost_identifiers
    union all
    select founder_key, entity_id from previous.retired_ids
    union all
    select founder_key, entity_id from previous.live_entities
),

remembered as (
    select identifier_key
    from known_by
    anti join scratch.purged_ids using (entity_id)
    anti join scratch.purged_identifiers using (identifier_key)
)

select identifier_key
from previous.identifiers
anti join remembered using (identifier_key)
