/*
creates: table scope.rematched
about: The entities whose matches and candidates have been worked out again, each by its strongest identifier.
grain: exact entity
only_if: has_matching
columns:
  identifier_key: bigint
*/
select a_key as identifier_key
from scratch.rematches
where b_key is null
