/*
creates: table scope.regrouped
about: >
  Every identifier that the exact rules could regroup: the changed identifiers, their variants, the others in their
  records, and all that were in a connected component with any of those.
grain: identifier
columns:
  identifier_key: bigint
*/
with touched_sets as (
    select set_key from scratch.record_members semi join scope.identifiers using (identifier_key)
),

reached as (
    select identifier_key from scope.identifiers
    union
    select identifier_key from scratch.record_members semi join touched_sets using (set_key)
    union
    select unnest([anchor_key, identifier_key])
    from work.variant_links
    where in_scope(anchor_key, scope.identifiers) or in_scope(identifier_key, scope.identifiers)
),

reached_clusters as (
    select cluster_key
    from previous.identifier_entities
    semi join reached using (identifier_key)
)

select identifier_key from reached
union
select identifier_key
from previous.identifier_entities
semi join reached_clusters using (cluster_key)
