/*
creates: table scratch.revisited_records
about: The stored records that an erasure could change.
grain: record
*/
select distinct record_key
from previous.identifier_rows
semi join scratch.revisited_identifiers using (identifier_key)
where record_key is not null
