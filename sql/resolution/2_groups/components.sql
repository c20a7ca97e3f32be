/*
creates: table scratch.components
asset: resolved_{type}_identifiers
about: The connected components of the links, each named by its least key. Nearly all are already one entity each.
grain: linked identifier
kind: components
*/
select anchor_key, identifier_key
from scratch.proposed_links
