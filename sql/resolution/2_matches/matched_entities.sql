/*
creates: table scratch.matched_entities
kind: components
asset: resolved_{type}_identifiers
about: The exact entities that matches connect, each group named by its least key.
grain: exact entity with a match
only_if: has_matching
*/
select one.entity_key as one_key, other.entity_key as other_key
from work.match_links
inner join work.exact_entities as one on match_links.a_key = one.identifier_key
inner join work.exact_entities as other on match_links.b_key = other.identifier_key
where in_scope(a_key, scope.affected)
