/*
creates: view work.links
asset: entity_identifiers_edges
about: The links that are left once shared identifiers are taken out of their records. A link can appear twice.
grain: anchor and identifier
*/
select anchor_key, identifier_key, first_seen_at
from work.record_links
anti join work.shared_identifiers as shared_anchors on record_links.anchor_key = shared_anchors.identifier_key
anti join work.shared_identifiers using (identifier_key)

union all

select anchor_key, identifier_key, first_seen_at
from work.replacement_links
