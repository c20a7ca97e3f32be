/*
creates: table work.touchpoint_rows
asset: touchpoints
about: Without those of the events that went.
grain: delivery of a touchpoint
only_if: has_erasures
otherwise: scratch.unscreened_touchpoint_rows
replaces: in_scope(input_key, scope.inputs)
columns:
  input_key: integer
  event_id: varchar
  occurred_at: timestamp
  channel: varchar
  utm_source: varchar
  utm_medium: varchar
  utm_campaign: varchar
  click_id: varchar
  source: label
*/
select deliveries.*
from scratch.unscreened_touchpoint_rows as deliveries
anti join scratch.erased_events on deliveries.event_id = erased_events.event_id and erased_events.is_whole
