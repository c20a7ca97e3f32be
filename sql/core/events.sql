/*
creates: view events
about: Everything that happened, from every source. An event delivered twice is here once, in its newest version.
grain: event
key: [event_id]
partitioned_by: null
checked_on: work.event_rows where in_scope(input_key, scope.inputs)
columns:
  event_id: varchar, The source's id, or `source:event name:id` for a mapped row.
  occurred_at: timestamp, When it happened, in UTC.
  event_name: varchar, Such as `order placed`.
  event_type: varchar, A broader class, such as `email` or `meeting`.
  event_description: varchar, Free text.
  value: double, An amount, such as an order's total.
  properties: varchar, Anything else, as JSON.
  source: varchar, The system that gave it.
*/
select event_id, occurred_at, event_name, event_type, event_description, value, properties, source
from work.event_rows
anti join work.repeated_events using (event_id)

union all

select event_id, occurred_at, event_name, event_type, event_description, value, properties, source
from work.repeated_events
