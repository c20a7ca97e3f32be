/*
creates: table work.record_anchors
asset: resolved_{type}_identifiers
about: >
  The anchor of each record that names a contested identifier. The record's event, traits and relationship ends belong
  to this anchor's entity. Other records need no row, because all their identifiers are in one entity.
grain: contested identifier and record
key: [identifier_key, record_key]
replaces: in_scope(identifier_key, scope.regrouped)
columns:
  identifier_key: bigint
  record_key: uhugeint
  anchor_key: bigint
*/
select distinct identifier_key, record_key, anchor_key
from scratch.contested_rows
where anchor_key != identifier_key
