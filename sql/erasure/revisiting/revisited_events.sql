/*
creates: table scratch.revisited_events
about: The stored events that an erasure could change.
grain: event
*/
with mentions as not materialized (
    select event_id, identifier_key, record_key from previous.identifier_rows
    union all
    select event_id, identifier_key, record_key from previous.trait_rows
    union all
    select event_id, a_identifier_key, a_record_key from previous.declaration_rows
    union all
    select event_id, b_identifier_key, b_record_key from previous.declaration_rows
),

reached as (
    select event_id from mentions semi join scratch.revisited_identifiers using (identifier_key)
    union all
    select event_id from mentions semi join scratch.revisited_records using (record_key)
    union all
    select event_id from ephemeral.texts semi join scratch.telling_texts using (text)
)

select distinct event_id
from reached
where event_id is not null
