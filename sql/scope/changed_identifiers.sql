/*
creates: table scope.changed_identifiers
about: The identifiers, of any entity type, whose rows, records or overrides changed.
grain: identifier
columns:
  identifier_key: bigint
*/
-- A new snapshot ends what the one before it held.
with superseded_inputs as (
    select input_key
    from changes.inputs
    group by input_key
    having
        count(distinct coalesce(next_snapshot_at, timestamp '9999-12-31')) > 1
        or min(snapshot_at) != max(snapshot_at)
),

-- Rows that take their time from an event change when it does.
changed_rows as (
    select identifier_key, record_key from changes.identifier_rows
    union all
    select identifier_key, record_key
    from work.identifier_rows
    semi join changes.event_times using (event_id)
    where occurred_at is null
),

changed_traits as (
    select identifier_key from changes.trait_rows
    union all
    select identifier_key
    from work.trait_rows
    semi join changes.event_times using (event_id)
    where occurred_at is null
),

changed_declarations as (
    select a_identifier_key, b_identifier_key from changes.declaration_rows
    union all
    select a_identifier_key, b_identifier_key
    from work.declaration_rows
    semi join changes.event_times using (event_id)
    where occurred_at is null
),

changed as (
    select identifier_key from changed_rows
    union all
    select identifier_key from work.identifier_rows semi join changed_rows using (record_key)
    union all
    select identifier_key from changed_traits
    union all
    select unnest([a_identifier_key, b_identifier_key]) from changed_declarations
    union all
    select unnest([a_key, b_key]) from changes.override_links
    union all
    select identifier_key from work.mentions semi join superseded_inputs using (input_key)
    union all
    select identifier_key from previous.pending_identifiers
)

select distinct identifier_key
from changed
