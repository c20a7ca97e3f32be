/*
creates: table work.event_times
about: The time of each event that an undated row names. The row takes that time as its own.
grain: event named by an undated row
key: [event_id]
columns:
  event_id: varchar
  occurred_at: timestamp
*/
select events.event_id, events.occurred_at
from events
inner join scratch.undated_events using (event_id)
