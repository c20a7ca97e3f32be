/*
creates: table scratch.previous_losses
asset: resolved_{type}_identifiers
about: The identifiers that the former ids had lost before this run.
grain: former id and identifier
*/
select entity_id, identifier_key
from previous.lost_identifiers
semi join scratch.previous_ids using (entity_id)
