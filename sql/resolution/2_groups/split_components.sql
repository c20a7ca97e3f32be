/*
creates: table scratch.split_components
asset: resolved_{type}_identifiers
about: What the guarded components fall into once their refused links are gone.
grain: identifier with an accepted link
then: components
*/
select anchor_key, identifier_key
from scratch.link_decisions
where rule is null
