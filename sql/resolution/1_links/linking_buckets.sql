/*
creates: table scratch.linking_buckets
asset: entity_identifiers_edges
about: >
  The hash buckets of record keys that have more than one row. Most records name one identifier and so link nothing,
  and this lets `record_members` skip them.
grain: bucket with several rows
kind: repeats
*/
select bucket(record_key) as bucket
from work.identifier_rows
where record_key is not null and in_scope(record_key, scope.records)
