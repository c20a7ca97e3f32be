/*
creates: table work.touchpoint_rows
asset: touchpoints
about: Without those of the events that went, or erased values in the others.
grain: delivery of a touchpoint
only_if: has_erasures
otherwise: scratch.unscreened_touchpoint_rows
replaces: in_scope(input_key, scope.inputs)
revisits: event_id in (select event_id from scratch.revisited_events)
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
select
    deliveries.input_key,
    coalesce(edits.kept_id, deliveries.event_id) as event_id,
    deliveries.occurred_at,
    without_values(deliveries.channel, edits.search_keys) as channel,
    without_values(deliveries.utm_source, edits.search_keys) as utm_source,
    without_values(deliveries.utm_medium, edits.search_keys) as utm_medium,
    without_values(deliveries.utm_campaign, edits.search_keys) as utm_campaign,
    without_values(deliveries.click_id, edits.search_keys) as click_id,
    deliveries.source
from scratch.unscreened_touchpoint_rows as deliveries
left join scratch.event_edits as edits on deliveries.event_id = edits.event_id
where edits.event_id is null or edits.kept_id is not null
