/*
creates: table scratch.event_edits
about: >
  What becomes of each event that an erasure changes. `kept_id` is null if it goes, and a hash if its id holds an
  erased value. `search_keys` are the values to take out of its text.
grain: event
*/
with edits as (
    select event_id, is_whole, occurred_at, false as is_in_id, null as search_keys
    from scratch.erased_events
    where is_whole
    union all
    select event_id, false, null, is_in_id, search_keys from scratch.found_values
    union all
    -- A telling text that is no event's id gives a row that matches nothing.
    select text, false, null, true, null from scratch.telling_texts where contains(text, '@') or contains(text, '%')
)

select
    event_id,
    case
        when bool_or(is_whole) then null
        when bool_or(is_in_id) then masked_id(event_id, salted(event_id))
        else event_id
    end as kept_id,
    max(occurred_at) as occurred_at,
    max(search_keys) as search_keys
from edits
group by event_id
