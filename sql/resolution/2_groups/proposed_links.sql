/*
creates: table scratch.proposed_links
asset: resolved_{type}_identifiers
about: The links and manual merges, before the guards have been applied.
grain: link or manual merge
*/
with unresolved as (
    select identifier_key from work.identifiers where entity_type in ($unresolved_types)
)

select anchor_key, identifier_key, kind, first_seen_at, last_seen_at
from work.links
anti join unresolved using (identifier_key)
where in_scope(identifier_key, scope.regrouped)

union all

select a_key, b_key, 'merge', null, null
from work.override_links
where action = 'merge' and in_scope(b_key, scope.regrouped)
