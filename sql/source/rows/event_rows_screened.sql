/*
creates: table work.event_rows
asset: events
about: Without the events that were an erased entity's, or its values in the others.
grain: delivery of an event
only_if: has_erasures
otherwise: scratch.unscreened_event_rows
replaces: in_scope(input_key, scope.inputs)
revisits: event_id in (select event_id from scratch.revisited_events)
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
    coalesce(edits.kept_id, deliveries.event_id) as event_id,
    deliveries.occurred_at,
    without_values(deliveries.event_name, edits.search_keys) as event_name,
    deliveries.event_type,
    case when outdated.event_id is null then without_values(deliveries.event_description, edits.search_keys) end
        as event_description,
    deliveries.value,
    case when outdated.event_id is null then without_values(deliveries.properties, edits.search_keys) end as properties,
    deliveries.source
from scratch.unscreened_event_rows as deliveries
left join scratch.event_edits as edits on deliveries.event_id = edits.event_id
left join scratch.outdated_deliveries as outdated
    on deliveries.event_id = outdated.event_id and deliveries.input_key = outdated.input_key
where edits.event_id is null or edits.kept_id is not null
