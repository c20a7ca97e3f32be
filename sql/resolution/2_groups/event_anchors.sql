/*
creates: table work.event_anchors
asset: resolved_{type}_identifiers
about: >
  The anchor of the record that used a contested identifier in an event. A trait or a relationship end that names that
  identifier and event belongs to this anchor's entity.
grain: contested identifier and event
key: [identifier_key, event_id]
replaces: in_scope(identifier_key, scope.regrouped)
columns:
  identifier_key: bigint
  event_id: varchar
  anchor_key: bigint
*/
select identifier_key, event_id, min(anchor_key) as anchor_key
from scratch.contested_rows
where event_id is not null
group by identifier_key, event_id
having min(anchor_key) = max(anchor_key) and min(anchor_key) != identifier_key
