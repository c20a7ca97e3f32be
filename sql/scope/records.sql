/*
creates: table scope.records
about: Every record that names a changed identifier, so that all of that identifier's links can be made again.
grain: record
columns:
  record_key: uhugeint
*/
select record_key
from work.identifier_rows
semi join scope.identifiers using (identifier_key)
where record_key is not null

union

select record_key
from changes.identifier_rows
where record_key is not null
