/*
creates: table scratch.rejected_spellings
about: The values that cannot be used. It is a table of its own so that, when it is empty, no file is scanned.
grain: unusable identifier as written
*/
select entity_type, identifier_type, spelling, rejection
from scratch.spellings
where rejection != 'absent'
