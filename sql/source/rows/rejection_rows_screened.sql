/*
creates: table work.rejection_rows
asset: rejected_rows
about: Without what was rejected from an erased entity's events and records, or spells one of its identifiers.
grain: unusable value
only_if: has_erasures
otherwise: scratch.unscreened_rejection_rows
replaces: in_scope(input_key, scope.inputs)
columns:
  input_key: integer
  file_row: bigint
  source: label
  event_id: varchar
  reason: label
  entity_type: label
  field: label
  value: varchar
*/
with rejected_identifiers as (
    select
        mentions.input_key,
        mentions.identifier_type as field,
        mentions.identifier_value as value,
        record_key(mentions.source, mentions.entity_type, mentions.edge_id) as record_key
    from incoming.entity_identifiers as mentions
    semi join scratch.unscreened_rejection_rows as rejections on mentions.identifier_value = rejections.value
),

erased_values as (
    select input_key, field, value
    from rejected_identifiers
    where record_key in (select record_key from scratch.erased_records where is_whole)
),

kept as (
    select rejections.*, lower(trim(rejections.value)) as text
    from scratch.unscreened_rejection_rows as rejections
    anti join scratch.erased_events on rejections.event_id = erased_events.event_id and erased_events.is_whole
    anti join scratch.erased_texts on rejections.value = erased_texts.text
    anti join erased_values
        on
            rejections.input_key = erased_values.input_key
            and rejections.field = erased_values.field
            and rejections.value = erased_values.value
            and rejections.reason != 'placeholder'
)

select kept.* exclude (text)
from kept
anti join work.suppressions on salted(kept.text) = suppressions.hash and suppressions.kind = 'text'
