/*
creates: table scratch.outdated_deliveries
about: >
  What `replaced_deliveries` will hold for the events that an erased entity has a part in. Whoever these name does not
  keep the event, and their text is not kept, since it may be about the erased entity alone.
grain: event and file
*/
with deliveries as (
    select
        deliveries.event_id,
        deliveries.input_key,
        export_name(inputs.path) != first_value(export_name(inputs.path)) over (
            partition by deliveries.event_id, inputs.feed
            order by deliveries.occurred_at desc nulls last, inputs.precedence desc
        ) as is_replaced
    from scratch.unscreened_event_rows as deliveries
    semi join scratch.erased_parts using (event_id)
    inner join work.inputs using (input_key)
    where contains(inputs.feed, '.mappings[')
)

select distinct event_id, input_key
from deliveries
where is_replaced
