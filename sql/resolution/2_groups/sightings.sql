/*
creates: table work.sightings
asset: resolved_{type}_identifiers
about: When and how often each source named each identifier.
grain: identifier and source
key: [identifier_key, source]
replaces: in_scope(identifier_key, scope.identifiers)
columns:
  identifier_key: bigint
  source: label
  first_seen_at: timestamp
  last_seen_at: timestamp
  mention_count: bigint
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
