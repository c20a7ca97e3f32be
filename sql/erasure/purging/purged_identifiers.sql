/*
creates: table scratch.purged_identifiers
about: The suppressed identifiers that the warehouse still holds.
grain: identifier
*/
select identifier_key, strength
from previous.identifiers
where
    salted(entity_type, identifier_type, identifier_value)
    in (select hash from work.suppressions where kind = 'identifier')
