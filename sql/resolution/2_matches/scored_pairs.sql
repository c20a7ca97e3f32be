/*
creates: table work.scored_pairs
asset: matches
about: >
  The matches, and the pairs left for review. Each end is the strongest identifier of an entity, as it was when the pair
  was scored.
grain: match or candidate
only_if: has_matching
otherwise: empty
key: [a_key, b_key]
replaces: in_scope(a_key, scope.rematched)
columns:
  entity_type: label
  a_key: bigint
  b_key: bigint
  is_match: boolean
  score: double
  evidence: varchar
*/
select entity_type, a_key, b_key, is_match, score, evidence
from scratch.rematches
where b_key is not null
