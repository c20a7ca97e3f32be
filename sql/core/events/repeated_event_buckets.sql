/*
creates: table scratch.repeated_event_buckets
asset: events
about: Narrows the search for events that were delivered more than once.
grain: bucket with several deliveries
then: repeats
*/
select bucket(event_id) as bucket
from work.event_rows
where in_scope(event_id, scope.events)
