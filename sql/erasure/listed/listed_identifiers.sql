/*
creates: table scratch.listed_identifiers
about: The identifiers that the suppression list knows.
grain: identifier
*/
select
    identifier_key,
    bool_or(kind in ('identifier', 'variant')) as is_suppressed,
    bool_or(kind = 'keyed') as is_keyed,
    bool_or(kind = 'shared') as was_shared,
    min(case when kind = 'released' then hash end) as released_hash
from scratch.listed_hashes
group by identifier_key
