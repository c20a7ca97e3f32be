/*
creates: table work.event_rows
asset: events
about: Without the events that were an erased entity's alone, or its addresses in the others.
grain: delivery of an event
only_if: has_erasures
otherwise: scratch.unscreened_event_rows
replaces: in_scope(input_key, scope.inputs)
columns:
  input_key: integer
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
    deliveries.input_key,
    deliveries.event_id,
    deliveries.occurred_at,
    deliveries.event_name,
    deliveries.event_type,
    coalesce(descriptions.redacted, deliveries.event_description) as event_description,
    deliveries.value,
    coalesce(property_texts.redacted, deliveries.properties) as properties,
    deliveries.source
from scratch.unscreened_event_rows as deliveries
anti join scratch.erased_events on deliveries.event_id = erased_events.event_id and erased_events.is_whole
left join scratch.erased_texts as descriptions on deliveries.event_description = descriptions.text
left join scratch.erased_texts as property_texts on deliveries.properties = property_texts.text
