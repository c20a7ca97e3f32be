/*
creates: table scope.events
about: The events whose rows changed.
grain: event
columns:
  event_id: varchar
*/
select distinct event_id
from changes.event_rows
