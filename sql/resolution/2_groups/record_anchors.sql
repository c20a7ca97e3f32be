/*
creates: table work.record_anchors
asset: resolved_{type}_identifiers
about: >
  Where a record's event, traits and relationship ends go when its identifiers are not all one entity.
  Other records need no row, since any of their identifiers leads to the same entity.
grain: contested identifier and record
key: [identifier_key, record_key]
replaces: in_scope(identifier_key, scope.affected)
*/
select distinct identifier_key, record_key, anchor_key
from scratch.contested_rows
where anchor_key != identifier_key
