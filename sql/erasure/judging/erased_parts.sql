/*
creates: table scratch.erased_parts
about: The identifiers by which erased entities have a part in events.
grain: event and identifier
*/
select event_id, identifier_key from scratch.judged_identifier_rows where is_erased and event_id is not null
union
select event_id, identifier_key from scratch.erased_references where event_id is not null
