/*
creates: table work.event_anchors
asset: resolved_{type}_identifiers
about: >
  Where a trait or a relationship end goes when it names a contested identifier and an event:
  to whoever used that identifier in that event.
grain: contested identifier and event
key: [identifier_key, event_id]
replaces: in_scope(identifier_key, scope.affected)
*/
select identifier_key, event_id, min(anchor_key) as anchor_key
from scratch.contested_rows
where event_id is not null
group by identifier_key, event_id
having min(anchor_key) = max(anchor_key) and min(anchor_key) != identifier_key
