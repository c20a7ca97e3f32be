/*
creates: table scratch.involved_identifiers
about: The identifiers that stand for the participants of changed events.
grain: identifier
*/
with changed_events as (
    select event_id from changes.event_rows
    union all
    select event_id from changes.identifier_rows
    union all
    -- These were in the future when scores were last worked out.
    select event_id
    from work.event_rows
    where occurred_at between $last_started_at and (select this_run.started_at from work.this_run)
),

touched_identifiers as (
    select identifier_key, record_key, event_id from changes.identifier_rows
    union all
    select identifier_key, record_key, event_id from work.identifier_rows semi join changed_events using (event_id)
    where $is_scoring
)

select coalesce(record_anchors.anchor_key, identifier_key) as identifier_key
from touched_identifiers
left join work.record_anchors using (identifier_key, record_key)

union

select anchor_key from work.event_holders semi join touched_identifiers using (identifier_key, event_id)
