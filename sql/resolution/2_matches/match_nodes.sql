/*
creates: table work.match_nodes
asset: matches
about: >
  What the next build needs to keep an entity's matches without working them out again: a fingerprint of all that they
  depend on, the cluster that they were found in, the entity's part in judging the data, and that judgement.
grain: exact entity that was compared with another
only_if: has_matching
replaces: in_scope(identifier_key, scope.rematched)
columns:
  entity_type: label
  entity_key: bigint
  identifier_key: bigint
  fingerprint: bigint
  cluster_key: bigint
  merged_in: integer
  wrong_names: integer
  twins: integer
  judgement: label
*/
select
    entity_type,
    entity_key,
    a_key as identifier_key,
    fingerprint,
    cluster_key,
    merged_in,
    wrong_names,
    twins,
    judgement
from scratch.rematches
where fingerprint is not null
