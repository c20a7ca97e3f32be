/*
creates: table work.rejection_rows
asset: rejected_rows
about: >
  Without what was rejected from an erased entity's events and records, or holds one of its values. With a row for
  each new record that was dropped as theirs.
grain: unusable value
only_if: has_erasures
otherwise: scratch.unscreened_rejection_rows
replaces: in_scope(input_key, scope.inputs)
revisits: all
columns:
  input_key: integer
  file_row: bigint
  source: label
  event_id: varchar
  reason: label
  entity_type: label
  field: label
  value: varchar
  record_key: uhugeint
  identifier_key: bigint
*/
with erased_identifiers as (
    select identifier_key from scratch.listed_identifiers where is_suppressed
    union all
    select identifier_key from scratch.tied_identifiers where is_theirs
),

emptied_records as (
    select record_key
    from scratch.judged_identifier_rows
    semi join scratch.unscreened_rejection_rows using (record_key)
    group by record_key
    having bool_and(is_erased)
),

kept as (
    select *, lower(trim(value)) as text
    from scratch.unscreened_rejection_rows
    anti join erased_identifiers using (identifier_key)
    anti join emptied_records using (record_key)
    anti join scratch.redacted_values on unscreened_rejection_rows.value = redacted_values.text
),

-- A record with an identifier that the erasure did not know of is new, and may be a mistake worth a look.
dropped as (
    select input_key, record_key, min(source) as source, min(met.entity_type) as entity_type
    from scratch.judged_identifier_rows as mentions
    semi join scratch.tied_identifiers using (identifier_key)
    inner join ephemeral.met_identifiers as met using (identifier_key)
    where record_key in (select record_key from scratch.erased_records where is_whole)
    group by input_key, record_key
)

select
    kept.input_key,
    kept.file_row,
    kept.source,
    coalesce(edits.kept_id, kept.event_id) as event_id,
    kept.reason,
    kept.entity_type,
    kept.field,
    without_values(kept.value, edits.search_keys) as value,
    kept.record_key,
    kept.identifier_key
from kept
anti join work.suppressions on salted(kept.text) = suppressions.hash and suppressions.kind = 'text'
left join scratch.event_edits as edits on kept.event_id = edits.event_id
where edits.event_id is null or edits.kept_id is not null

union all

select input_key, null, source, null, 'erased', entity_type, null, null, null, null
from dropped
