/*
creates: table work.scored_pairs
kind: matching
asset: matches
about: >
  Runs `sql/matching` for each entity type that this SELECT lists, and keeps the matches and the pairs left for review.
  Each end is the strongest identifier of an entity, as it was when the pair was scored.
grain: match or candidate
only_if: has_matching
otherwise: empty
inputs: [work.match_values, work.match_quotas]
key: [a_key, b_key]
replaces: in_scope(entity_type, scope.rematched_types)
columns:
  entity_type: label
  a_key: bigint
  b_key: bigint
  is_match: boolean
  score: double
  evidence: varchar
*/
select distinct entity_type
from work.match_entities
where entity_type in ($matched_types) and in_scope(entity_type, scope.rematched_types)
