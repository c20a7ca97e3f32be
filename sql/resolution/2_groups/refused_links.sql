/*
creates: table work.refused_links
asset: resolved_{type}_identifiers
about: The links that were not followed, with the rule that fired and the identifier type it fired on.
grain: anchor and identifier
key: [anchor_key, identifier_key]
replaces: in_scope(identifier_key, scope.regrouped)
columns:
  anchor_key: bigint
  identifier_key: bigint
  rule: label
  conflicting_type: label
*/
select anchor_key, identifier_key, rule, conflicting_type
from scratch.link_decisions
where rule is not null
