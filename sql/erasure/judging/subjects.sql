/*
creates: table scratch.subjects
about: >
  The events, records and identifiers that each file being read names, and whether an erased entity has a part in
  them. The others are listed only to be looked for in unread files.
grain: file and event, record or identifier
*/
with event_ids as (
    select input_key, event_id from scratch.unscreened_identifier_rows
    union all
    select input_key, event_id from scratch.unscreened_trait_rows
    union all
    select input_key, event_id from scratch.unscreened_declaration_rows
    union all
    select input_key, event_id from scratch.unscreened_event_rows
    union all
    select input_key, event_id from scratch.unscreened_touchpoint_rows
    union all
    select input_key, event_id from scratch.unscreened_rejection_rows
),

identifier_keys as (
    select input_key, identifier_key from scratch.unscreened_identifier_rows
    union all
    select input_key, identifier_key from scratch.unscreened_trait_rows
    union all
    select input_key, a_identifier_key from scratch.unscreened_declaration_rows
    union all
    select input_key, b_identifier_key from scratch.unscreened_declaration_rows
),

named_identifiers as (
    select distinct identifier_keys.input_key, identifier_key, tied.identifier_key is not null as is_touched
    from identifier_keys
    left join scratch.tied_identifiers as tied using (identifier_key)
    where $has_unread_inputs or tied.identifier_key is not null
),

named as (
    select event_ids.input_key, event_id as subject, erased_events.event_id is not null as is_touched
    from event_ids
    left join scratch.erased_events using (event_id)
    where event_id is not null and ($has_unread_inputs or erased_events.event_id is not null)

    union

    select mentions.input_key, hex(record_key) as subject, erased_records.record_key is not null as is_touched
    from scratch.unscreened_identifier_rows as mentions
    left join scratch.erased_records using (record_key)
    where record_key is not null and ($has_unread_inputs or erased_records.record_key is not null)
)

select input_key, unmasked_hash(subject, salted(subject)) as hash, is_touched
from named

union all

select named_identifiers.input_key, salted(met.entity_type, met.identifier_type, met.identifier_value), is_touched
from named_identifiers
inner join ephemeral.met_identifiers as met using (identifier_key)
