/*
creates: table work.repeated_events
asset: events
about: The newest version of each event that was delivered more than once.
grain: repeated event
key: [event_id]
replaces: in_scope(event_id, scope.events)
columns:
  event_id: varchar
  occurred_at: timestamp
  event_name: label
  event_type: label
  event_description: sparse
  value: double
  properties: sparse
  source: label
*/
select
    deliveries.event_id,
    deliveries.occurred_at,
    deliveries.event_name,
    deliveries.event_type,
    deliveries.event_description,
    deliveries.value,
    deliveries.properties,
    deliveries.source
from work.event_rows as deliveries
semi join scratch.repeated_event_buckets as repeated on bucket(deliveries.event_id) = repeated.bucket
inner join work.inputs using (input_key)
where in_scope(deliveries.event_id, scope.events)
qualify count(*) over (partition by deliveries.event_id) > 1 and row_number() over (
    partition by deliveries.event_id
    order by
        deliveries.occurred_at desc nulls last,
        inputs.precedence desc,
        deliveries.value desc nulls last,
        deliveries.event_name desc nulls last,
        deliveries.event_type desc nulls last,
        deliveries.event_description desc nulls last,
        deliveries.properties desc nulls last,
        deliveries.source desc
) = 1
