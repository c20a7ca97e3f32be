/*
creates: table work.state_intervals
asset: states
layer: states
about: >
  The state models' rows, each with its end. An entry with no value ends the one before it and starts nothing.
  Of entries at one moment the greatest value lasts, as on a tie between traits.
grain: entity, state name, value and interval
columns:
  entity_id: varchar
  entity_type: label
  state_name: label
  state_value: varchar
  state_numeric_value: double
  state_entered_at: timestamp
  state_exited_at: timestamp
  trigger_event_id: varchar
*/
with entries as (
    select
        entity_id,
        state_name,
        state_value,
        state_entered_at,
        state_exited_at,
        max(state_numeric_value) as state_numeric_value,
        min(trigger_event_id) as trigger_event_id
    from work.state_rows
    group by entity_id, state_name, state_value, state_entered_at, state_exited_at
),

intervals as (
    select
        entity_id,
        state_name,
        state_value,
        state_numeric_value,
        state_entered_at,
        coalesce(state_exited_at, lead(state_entered_at) over (
            partition by entity_id, state_name
            order by state_entered_at, state_exited_at nulls last, state_value nulls first
        )) as state_exited_at,
        trigger_event_id
    from entries
)

select
    intervals.entity_id,
    live_entities.entity_type,
    intervals.state_name,
    intervals.state_value,
    max(intervals.state_numeric_value) as state_numeric_value,
    intervals.state_entered_at,
    intervals.state_exited_at,
    min(intervals.trigger_event_id) as trigger_event_id
from intervals
inner join work.live_entities using (entity_id)
where intervals.state_value is not null
group by all
