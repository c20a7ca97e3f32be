/*
creates: table scope.changed_identifiers
about: With all the identifiers of an erased id, even if others use every one of them, and so no row has changed.
grain: identifier
only_if: has_erasures
otherwise: scope.unscreened_changed_identifiers
columns:
  identifier_key: bigint
*/
select identifier_key from scope.unscreened_changed_identifiers
union
select identifier_entities.identifier_key
from previous.identifier_entities
inner join previous.live_entities using (entity_key)
semi join scratch.purged_ids using (entity_id)
