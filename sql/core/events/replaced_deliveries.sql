/*
creates: table work.replaced_deliveries
asset: entity_participants
about: >
  The files whose version of a mapped event has been replaced by a later export's. Whoever they name no longer took
  part. Two mailboxes each know some of a message's people, so a connector's versions add up instead.
grain: event and file
key: [event_id, input_key]
replaces: in_scope(event_id, scope.events)
columns:
  event_id: varchar
  input_key: integer
*/
with repeated as (
    select event_id from work.repeated_events where in_scope(event_id, scope.events)
),

deliveries as (
    select
        event_rows.event_id,
        event_rows.input_key,
        event_rows.occurred_at,
        inputs.feed,
        inputs.precedence,
        export_name(inputs.path) as export_name
    from work.event_rows
    semi join repeated using (event_id)
    inner join work.inputs using (input_key)
    where contains(inputs.feed, '.mappings[')
),

compared as (
    select
        event_id,
        input_key,
        export_name,
        first_value(export_name) over (
            partition by event_id, feed order by occurred_at desc nulls last, precedence desc
        ) as newest_export_name
    from deliveries
)

select distinct event_id, input_key
from compared
where export_name != newest_export_name
