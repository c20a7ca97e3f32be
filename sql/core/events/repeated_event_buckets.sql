/*
creates: table scratch.repeated_event_buckets
asset: events
about: The hash buckets of event ids that have more than one row. Only these can hold an event that was delivered twice.
grain: bucket with several deliveries
kind: repeats
*/
select bucket(event_id) as bucket
from work.event_rows
where in_scope(event_id, scope.events)
