/*
creates: table scratch.previous_id_map
asset: resolved_{type}_identifiers
about: Without the erased ids and identifiers, as if they had never been.
grain: identifier
only_if: has_erasures
otherwise: scratch.unscreened_previous_id_map
*/
select *
from scratch.unscreened_previous_id_map
anti join scratch.purged_ids using (entity_id)
anti join scratch.purged_identifiers using (identifier_key)
