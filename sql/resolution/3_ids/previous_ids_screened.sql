/*
creates: table scratch.previous_ids
asset: resolved_{type}_identifiers
about: Without the erased ids, which are neither passed on nor retired.
grain: id
only_if: has_erasures
otherwise: scratch.unscreened_previous_ids
*/
select *
from scratch.unscreened_previous_ids
anti join scratch.purged_ids using (entity_id)
