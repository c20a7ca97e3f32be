/*
creates: view touchpoints
about: The events that came with a channel or campaign. One delivered twice is here once, in its newest version.
grain: event
key: [event_id]
partitioned_by: null
layer: core
checked_on: work.touchpoint_rows where in_scope(input_key, scope.inputs)
columns:
  event_id: varchar, The event. Its participants are the entities that were touched.
  occurred_at: timestamp, When, in UTC.
  channel: varchar, Such as `email` or `cpc`.
  utm_source: varchar, Where the visit came from.
  utm_medium: varchar, By what means.
  utm_campaign: varchar, In which campaign.
  click_id: varchar, An advertiser's id for the click.
  source: varchar, The system that gave it.
*/
select
    deliveries.event_id,
    deliveries.occurred_at,
    deliveries.channel,
    deliveries.utm_source,
    deliveries.utm_medium,
    deliveries.utm_campaign,
    deliveries.click_id,
    deliveries.source
from work.touchpoint_rows as deliveries
inner join work.inputs on deliveries.input_key = inputs.input_key
qualify row_number() over (
    partition by deliveries.event_id
    order by
        deliveries.occurred_at desc nulls last,
        inputs.precedence desc,
        deliveries.channel desc nulls last,
        deliveries.utm_source desc nulls last,
        deliveries.utm_medium desc nulls last,
        deliveries.utm_campaign desc nulls last,
        deliveries.click_id desc nulls last,
        deliveries.source desc
) = 1
