/*
creates: table work.identifier_entities
asset: resolved_{type}_identifiers
about: >
  The entity of each identifier. `entity_key` is the least identifier key in the entity. `cluster_key` is the least in
  its connected component before any link was refused, which is as far as a later change can reach.
grain: identifier in the sources
key: [identifier_key]
references: {identifier_key: work.identifiers}
only_if: has_matching
otherwise: work.exact_entities
replaces: in_scope(identifier_key, scope.affected)
columns:
  identifier_key: bigint
  entity_key: bigint
  cluster_key: bigint
  first_seen_at: timestamp
  last_seen_at: timestamp
  mention_count: bigint
*/
select
    exact_entities.identifier_key,
    coalesce(matched.component_key, exact_entities.entity_key) as entity_key,
    exact_entities.cluster_key,
    exact_entities.first_seen_at,
    exact_entities.last_seen_at,
    exact_entities.mention_count
from work.exact_entities
left join (
    select identifier_key as entity_key, component_key from scratch.matched_entities
) as matched using (entity_key)
where in_scope(identifier_key, scope.affected)
