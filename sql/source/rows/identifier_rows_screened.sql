/*
creates: table work.identifier_rows
asset: source_entity_identifiers
about: Without the erased. A list of several people links nobody, even if only one of each type is left in it.
grain: usable identifier row
only_if: has_erasures
otherwise: scratch.unscreened_identifier_rows
replaces: in_scope(input_key, scope.inputs)
revisits: >-
  event_id in (select event_id from scratch.revisited_events)
  or identifier_key in (select identifier_key from scratch.revisited_identifiers)
  or record_key in (select record_key from scratch.revisited_records)
untracked: [file_row]
columns:
  input_key: integer
  file_row: bigint
  event_id: varchar
  record_key: uhugeint
  is_implied: boolean
  identifier_key: bigint
  spelling: sparse
  role: label
  source: label
  occurred_at: timestamp
  is_deleted: boolean
  is_guess: boolean
*/
select
    mentions.input_key,
    mentions.file_row,
    case when edits.event_id is null then mentions.event_id else edits.kept_id end as event_id,
    case when not mentions.is_broken then mentions.record_key end as record_key,
    mentions.is_implied,
    mentions.identifier_key,
    mentions.spelling,
    mentions.role,
    mentions.source,
    coalesce(mentions.occurred_at, edits.occurred_at) as occurred_at,
    mentions.is_deleted,
    mentions.is_guess
from scratch.judged_identifier_rows as mentions
left join scratch.event_edits as edits on mentions.event_id = edits.event_id
where not mentions.is_erased
