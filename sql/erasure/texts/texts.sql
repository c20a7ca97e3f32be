/*
creates: view ephemeral.texts
about: The free text in the rows to be screened. `event_id` is set if the text is part of an event.
grain: text in a row
*/
with event_ids as (
    select event_id from scratch.unscreened_event_rows
    union all
    select event_id from scratch.unscreened_identifier_rows
    union all
    select event_id from scratch.unscreened_trait_rows
    union all
    select event_id from scratch.unscreened_declaration_rows
    union all
    select event_id from scratch.unscreened_touchpoint_rows
    union all
    select event_id from scratch.unscreened_rejection_rows
)

-- Nearly every event id would be a candidate, so only those that could hold an address are searched.
select event_id, event_id as text from event_ids where contains(event_id, '@') or contains(event_id, '%')
union all
select event_id, event_name from scratch.unscreened_event_rows
union all
select event_id, event_description from scratch.unscreened_event_rows where event_description is not null
union all
select event_id, properties from scratch.unscreened_event_rows where properties is not null
union all
select event_id, concat_ws(chr(10), channel, utm_source, utm_medium, utm_campaign, click_id)
from scratch.unscreened_touchpoint_rows
union all
select null, trait_value from scratch.unscreened_trait_rows
union all
select null, value from scratch.unscreened_rejection_rows
