/*
creates: table scratch.missing_inputs
about: The unchanged files that must be read too, because they share an erased subject with one that changed.
grain: file
kind: reread
only_if: has_erasures
*/
with changed as (
    select hash from scratch.subjects
    union all
    select hash from previous.erased_subjects where in_scope(input_key, scope.inputs)
),

stored_events as (
    select input_key, event_id from previous.identifier_rows
    union all
    select input_key, event_id from previous.trait_rows
    union all
    select input_key, event_id from previous.declaration_rows
    union all
    select input_key, event_id from previous.event_rows
    union all
    select input_key, event_id from previous.touchpoint_rows
    union all
    select input_key, event_id from previous.rejection_rows
),

erased_ids as (
    select event_id from scratch.erased_events
    union all
    select masked_id(event_id, salted(event_id)) from scratch.erased_events
),

stored_identifiers as (
    select input_key, identifier_key from previous.identifier_rows
    union all
    select input_key, identifier_key from previous.trait_rows
    union all
    select input_key, a_identifier_key from previous.declaration_rows
    union all
    select input_key, b_identifier_key from previous.declaration_rows
),

sharing as (
    select input_key from previous.erased_subjects semi join changed using (hash)
    union
    select input_key from stored_events semi join erased_ids using (event_id)
    union
    select input_key from stored_identifiers semi join scratch.tied_identifiers using (identifier_key)
    union
    select input_key from previous.identifier_rows semi join scratch.erased_records using (record_key)
)

select input_key
from sharing
anti join incoming.inputs using (input_key)
