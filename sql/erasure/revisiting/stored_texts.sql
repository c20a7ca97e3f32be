/*
creates: view ephemeral.stored_texts
about: What `ephemeral.texts` is when an erasure screens the stored rows.
grain: text in a row
*/
with event_ids as (
    select event_id from previous.event_rows
    union all
    select event_id from previous.identifier_rows
    union all
    select event_id from previous.trait_rows
    union all
    select event_id from previous.declaration_rows
    union all
    select event_id from previous.touchpoint_rows
    union all
    select event_id from previous.rejection_rows
)

-- Nearly every event id would be a candidate, so only those that could hold an address are searched.
select event_id, event_id as text from event_ids where contains(event_id, '@') or contains(event_id, '%')
union all
select event_id, event_name from previous.event_rows
union all
select event_id, event_description from previous.event_rows where event_description is not null
union all
select event_id, properties from previous.event_rows where properties is not null
union all
select event_id, concat_ws(chr(10), channel, utm_source, utm_medium, utm_campaign, click_id)
from previous.touchpoint_rows
union all
select null, trait_value from previous.trait_rows
union all
select null, value from previous.rejection_rows
