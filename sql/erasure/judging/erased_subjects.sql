/*
creates: table work.erased_subjects
about: >
  Which files name the events, records and tied identifiers that erased entities have a part in. Each of those is
  judged on all its rows, so its files are always read together.
grain: file and event, record or identifier
replaces: in_scope(input_key, scope.inputs)
only_if: has_erasures
columns:
  input_key: integer
  hash: varchar
*/
select input_key, hash
from scratch.subjects
where is_touched
