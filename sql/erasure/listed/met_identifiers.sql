/*
creates: view ephemeral.met_identifiers
about: The identifiers to look up in the list. They are those of the files being read and, if it has grown, all others.
grain: identifier
*/
select identifier_key, entity_type, identifier_type, identifier_value, strength, rank
from scratch.unscreened_identifiers

union all

select identifier_key, entity_type, identifier_type, identifier_value, strength, rank
from previous.identifiers
anti join scratch.unscreened_identifiers using (identifier_key)
where $is_erasing
