/*
creates: table scratch.rematches
kind: matching
asset: matches
about: >
  Runs `sql/matching` for each entity type that this SELECT lists. A row with a `b_key` is for `work.scored_pairs`. Any
  other is an entity that was matched again, for `work.match_nodes`, or with no fingerprint one that is no longer there.
grain: match, candidate or exact entity
only_if: has_matching
inputs: [work.match_values, work.match_quotas]
columns:
  entity_type: varchar
  a_key: bigint
  b_key: bigint
  is_match: boolean
  score: double
  evidence: varchar
  entity_key: bigint
  fingerprint: bigint
  cluster_key: bigint
  merged_in: integer
  wrong_names: integer
  twins: integer
  judgement: varchar
*/
select cast(entity_type as varchar) as entity_type
from work.match_entities
where entity_type in ($matched_types) and in_scope(entity_type, scope.rematched_types)

union

select entity_type
from scratch.match_memory
where entity_type in ($matched_types)
