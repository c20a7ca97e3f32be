/*
creates: table entity_states
layer: states
about: >
  Each period in which none of an entity's states changed, with a column per state name. Where intervals of one name
  overlap, as they can after a merge, the one entered last shows. A time with no state at all has no row.
grain: entity and period
key: [entity_id, valid_from]
has_more_columns: true
kind: pivot
pivot:
  names: work.state_names
  of: state
  limit: 500
  reserved: [entity_state_id, entity_id, entity_type, valid_from, valid_to, is_current]
columns:
  entity_state_id: varchar, Surrogate key.
  entity_id: varchar, The entity's lasting id.
  entity_type: varchar, The kind of entity.
  valid_from: timestamp, When the period began.
  valid_to: timestamp, When it ends; null if no end is known.
  is_current: boolean, It had begun and not ended at the last build.
*/
with intervals as (
    select
        entity_id,
        entity_type,
        state_name,
        state_value,
        state_entered_at,
        coalesce(state_exited_at, timestamp '9999-12-31') as state_exited_at
    from states
),

moments as (
    select entity_id, state_entered_at as moment from intervals
    union
    select entity_id, state_exited_at as moment from intervals
),

slices as (
    select
        entity_id,
        moment as starts_at,
        row_number() over (partition by entity_id order by moment) as slice_number
    from moments
),

-- Counting out the slices that an interval covers avoids a range join, which is quadratic in an entity's changes.
covered as (
    select
        intervals.*,
        unnest(generate_series(opening.slice_number, closing.slice_number - 1)) as slice_number
    from intervals
    inner join slices as opening
        on intervals.entity_id = opening.entity_id and intervals.state_entered_at = opening.starts_at
    inner join slices as closing
        on intervals.entity_id = closing.entity_id and intervals.state_exited_at = closing.starts_at
    where intervals.state_entered_at < intervals.state_exited_at
),

shown as (
    select entity_id, entity_type, slice_number, state_name, state_value
    from covered
    qualify row_number() over (
        partition by entity_id, slice_number, state_name order by state_entered_at desc, state_value desc
    ) = 1
),

-- A value holds through a streak of neighbouring slices. Each start or end of a streak starts a period.
streaks as (
    select
        shown.*,
        lag(slice_number) over same_value is distinct from slice_number - 1 as is_first,
        lead(slice_number) over same_value is distinct from slice_number + 1 as is_last
    from shown
    window same_value as (partition by entity_id, state_name, state_value order by slice_number)
),

boundaries as (
    select entity_id, slice_number from streaks where is_first
    union
    select entity_id, slice_number + 1 from streaks where is_last
),

periods as (
    select
        entity_id,
        slice_number,
        slices.starts_at as valid_from,
        nullif(lead(slices.starts_at) over (partition by entity_id order by slice_number), timestamp '9999-12-31')
            as valid_to
    from boundaries
    inner join slices using (entity_id, slice_number)
)

select
    'es_' || surrogate_key(periods.entity_id, epoch_us(periods.valid_from)) as entity_state_id,
    periods.entity_id,
    shown.entity_type,
    periods.valid_from,
    periods.valid_to,
    periods.valid_from <= state_clock.last_change_at
    and coalesce(periods.valid_to > state_clock.last_change_at, true) as is_current,
    shown.state_name as name,
    shown.state_value as value
from periods
inner join shown on periods.entity_id = shown.entity_id and periods.slice_number = shown.slice_number
cross join work.state_clock
