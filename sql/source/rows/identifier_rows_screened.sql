/*
creates: table work.identifier_rows
asset: source_entity_identifiers
about: Without the erased. A list of several people links nobody, even if only one of each type is left in it.
grain: usable identifier row
only_if: has_erasures
otherwise: scratch.unscreened_identifier_rows
replaces: in_scope(input_key, scope.inputs)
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
    input_key,
    file_row,
    event_id,
    case when not is_broken then record_key end as record_key,
    is_implied,
    identifier_key,
    spelling,
    role,
    source,
    occurred_at,
    is_deleted,
    is_guess
from scratch.judged_identifier_rows
where not is_erased
