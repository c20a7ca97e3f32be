/*
creates: table work.match_links
asset: matches
about: The matches without their scores, which shift with every new row. Only a change here regroups entities.
grain: match
only_if: has_matching
otherwise: empty
columns:
  a_key: bigint
  b_key: bigint
*/
select a_key, b_key
from work.scored_pairs
where is_match
