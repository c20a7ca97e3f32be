/*
creates: table scratch.split_components
asset: resolved_{type}_identifiers
about: The connected components that the guarded ones break into without their refused links.
grain: identifier with an accepted link
kind: components
*/
select anchor_key, identifier_key
from scratch.link_decisions
where rule is null
