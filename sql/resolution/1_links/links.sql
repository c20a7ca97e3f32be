/*
creates: view work.links
asset: entity_identifiers_edges
about: >
  The links that are left once shared identifiers are taken out. A link can appear twice. `kind` is `record`, or as in
  `variant_links`.
grain: anchor and identifier
*/
with all_links as not materialized (
    select anchor_key, identifier_key, 'record' as kind, first_seen_at, last_seen_at from work.record_links
    union all
    select anchor_key, identifier_key, kind, null, null from work.variant_links
)

select anchor_key, identifier_key, kind, first_seen_at, last_seen_at
from all_links
anti join work.shared_identifiers as shared_anchors on all_links.anchor_key = shared_anchors.identifier_key
anti join work.shared_identifiers using (identifier_key)

union all

select anchor_key, identifier_key, 'record', first_seen_at, last_seen_at
from work.replacement_links
