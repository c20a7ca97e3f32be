/*
creates: table scratch.repeated_event_buckets
asset: events
about: Narrows the search for events that were delivered more than once.
grain: bucket with several deliveries
then: repeats
*/
select bucket(event_id) as bucket
from work.event_rows
where event_id in (select event_id from scope.events)
