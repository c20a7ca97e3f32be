/*
creates: table scratch.unscreened_touchpoint_rows
about: Touchpoints as read, file by file.
grain: delivery of a touchpoint
*/
select
    input_key,
    event_id,
    occurred_at,
    channel,
    utm_source,
    utm_medium,
    utm_campaign,
    click_id,
    source
from incoming.touchpoints
