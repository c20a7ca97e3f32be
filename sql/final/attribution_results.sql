/*
creates: view attribution_results
about: >
  Credit for each conversion, shared among the touches of the same entity that led up to it. It adds up to 1 for each
  conversion, entity and model.
grain: conversion, entity, model and touch
key: [conversion_event_id, entity_id, model, touch_event_id]
checked_on: work.identifier_rows where in_scope(identifier_key, scope.affected)
columns:
  conversion_event_id: varchar, An event whose name is in `attribution.conversions`.
  conversion_name: varchar, That name.
  converted_at: timestamp, When it happened.
  entity_id: varchar, An entity that took part in both the conversion and the touch.
  entity_type: varchar, The kind of entity.
  model: varchar, One of `first_touch`, `last_touch` and `linear`.
  touch_event_id: varchar, An event in `touchpoints`.
  touched_at: timestamp, When it happened.
  channel: varchar, The touch's.
  utm_source: varchar, The touch's.
  utm_medium: varchar, The touch's.
  utm_campaign: varchar, The touch's.
  click_id: varchar, The touch's.
  credit: double, The touch's share, above 0 and at most 1.
  attributed_value: double, The conversion's `value` times the credit.
*/
with conversions as (
    select distinct
        live_entities.entity_id,
        live_entities.entity_type,
        events.event_id,
        events.event_name,
        events.occurred_at,
        events.value
    from events
    inner join work.participations on events.event_id = participations.event_id
    inner join work.live_entities on participations.entity_key = live_entities.entity_key
    where $has_conversions and lower(events.event_name) in ($conversions)
),

touches as (
    select distinct live_entities.entity_id, live_entities.entity_type, touchpoints.*
    from touchpoints
    inner join work.participations on touchpoints.event_id = participations.event_id
    inner join work.live_entities on participations.entity_key = live_entities.entity_key
),

-- Time is cut into slices one window long. A conversion then joins the touches of two slices, not all of its entity's.
searches as (
    select conversions.*, floor(epoch_us(conversions.occurred_at) / $window_microseconds) - slices.back as slice
    from conversions
    cross join (values (0), (1)) as slices (back)
),

journeys as (
    select
        searches.event_id as conversion_event_id,
        searches.event_name as conversion_name,
        searches.occurred_at as converted_at,
        searches.value as conversion_value,
        searches.entity_id,
        searches.entity_type,
        touches.event_id as touch_event_id,
        touches.occurred_at as touched_at,
        touches.channel,
        touches.utm_source,
        touches.utm_medium,
        touches.utm_campaign,
        touches.click_id,
        row_number() over (
            partition by searches.entity_id, searches.entity_type, searches.event_id
            order by touches.occurred_at, touches.event_id
        ) as touch_number,
        count(*) over (partition by searches.entity_id, searches.entity_type, searches.event_id) as touch_count
    from searches
    inner join touches
        on
            searches.entity_id = touches.entity_id
            and searches.entity_type = touches.entity_type
            and searches.slice = floor(epoch_us(touches.occurred_at) / $window_microseconds)
    where epoch_us(searches.occurred_at) - epoch_us(touches.occurred_at) between 0 and $window_microseconds
),

credited as (
    select
        journeys.*,
        models.model,
        cast(1 as double) / case models.model when 'linear' then journeys.touch_count else 1 end as credit
    from journeys
    cross join (values ('first_touch'), ('last_touch'), ('linear')) as models (model)
    where
        case models.model
            when 'first_touch' then journeys.touch_number = 1
            when 'last_touch' then journeys.touch_number = journeys.touch_count
            else true
        end
)

select
    conversion_event_id,
    conversion_name,
    converted_at,
    entity_id,
    entity_type,
    model,
    touch_event_id,
    touched_at,
    channel,
    utm_source,
    utm_medium,
    utm_campaign,
    click_id,
    credit,
    conversion_value * credit as attributed_value
from credited
