/*
creates: view states
layer: states
about: The intervals that your state models give. One with no exit ends at the next entry of that state name.
grain: entity, state name, value and interval
key: [state_id]
columns:
  state_id: varchar, Surrogate key.
  entity_id: varchar, The entity's lasting id.
  entity_type: varchar, The kind of entity.
  state_name: varchar, In lower case, with `_` for spaces.
  state_value: varchar, The value as text.
  state_numeric_value: double, A number that goes with the state, if the model gives one.
  state_entered_at: timestamp, When the state began.
  state_exited_at: timestamp, When it ends; null if no end is known.
  is_current: boolean, It had begun and not ended at the last build.
  trigger_event_id: varchar, The event that began it, if the model gives one.
*/
select
    'st_' || surrogate_key(entity_id, state_name, state_value, epoch_us(state_entered_at), epoch_us(state_exited_at))
        as state_id,
    entity_id,
    entity_type,
    state_name,
    state_value,
    state_numeric_value,
    state_entered_at,
    state_exited_at,
    state_entered_at <= last_change_at and coalesce(state_exited_at > last_change_at, true) as is_current,
    trigger_event_id
from work.state_intervals
cross join work.state_clock
