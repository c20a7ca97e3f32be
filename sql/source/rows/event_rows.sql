/*
creates: table scratch.unscreened_event_rows
asset: events
about: Events as read, file by file.
grain: delivery of an event
*/
select
    input_key,
    event_id,
    occurred_at,
    event_name,
    event_type,
    event_description,
    value,
    properties,
    source
from incoming.events
