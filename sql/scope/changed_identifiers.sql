/*
creates: table scope.unscreened_changed_identifiers
about: The identifiers, of any entity type, whose rows, records or overrides changed.
grain: identifier
columns:
  identifier_key: bigint
*/
-- A new snapshot ends what the one before it held, and a new file's name can settle how the others' dates are read.
with superseded_inputs as (
    select input_key
    from changes.inputs
    group by input_key
    having
        count(distinct coalesce(next_snapshot_at, timestamp '9999-12-31')) > 1
        or min(snapshot_at) != max(snapshot_at)
        or min(named_at) != max(named_at)
),

-- Rows that take their time from an event change when it does.
changed_rows as (
    select identifier_key, record_key from changes.identifier_rows
    union all
    select identifier_key, record_key from work.identifier_rows semi join changes.wrong_guesses using (identifier_key)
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

-- Names decide whether an identifier is shared, so a changed name reaches the identifiers that its anchor links to.
linked_to_renamed as (
    select identifier_key
    from previous.record_links
    where anchor_key in (select trait_rows.identifier_key from changes.trait_rows where is_name_trait(trait_name))
),

may_be_shared as (
    select identifier_key
    from previous.record_links
    semi join linked_to_renamed using (identifier_key)
    group by identifier_key
    having count(*) > $least_max_shared
),

changed as (
    select identifier_key from may_be_shared
    union all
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

select identifier_key from changed
union
-- Its variants may have to link to another.
select variant_links.identifier_key
from previous.variant_links
semi join changed on variant_links.anchor_key = changed.identifier_key
