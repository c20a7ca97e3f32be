/*
creates: table scratch.shared_anchors
asset: entity_identifiers_edges
about: >
  The shared identifiers that are a record's anchor. It is a table of its own so that, when it is empty,
  `replacement_links` scans nothing.
grain: shared identifier
*/
select identifier_key
from work.shared_identifiers
where identifier_key in (select record_links.anchor_key from work.record_links)
