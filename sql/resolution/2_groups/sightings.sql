/*
creates: table work.sightings
asset: resolved_{type}_identifiers
about: When and how often each source named each identifier.
grain: identifier and source
key: [identifier_key, source]
replaces: in_scope(identifier_key, scope.identifiers)
*/
select
    identifier_key,
    source,
    min(occurred_at) as first_seen_at,
    max(occurred_at) as last_seen_at,
    count(*) as mention_count
from work.mentions
where in_scope(identifier_key, scope.identifiers)
group by all
