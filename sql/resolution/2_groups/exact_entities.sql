/*
creates: table work.exact_entities
asset: resolved_{type}_identifiers
about: >
  The entity of each identifier by the exact rules. It is stored only for matching to start from. Without matching, its
  SELECT gives `work.identifier_entities` directly.
grain: identifier in the sources
key: [identifier_key]
only_if: has_matching
replaces: in_scope(identifier_key, scope.regrouped)
columns:
  identifier_key: bigint
  entity_key: bigint
  cluster_key: bigint
  first_seen_at: timestamp
  last_seen_at: timestamp
  mention_count: bigint
*/
with seen as (
    select
        identifier_key,
        min(first_seen_at) as first_seen_at,
        max(last_seen_at) as last_seen_at,
        cast(sum(mention_count) as bigint) as mention_count
    from work.sightings
    where in_scope(identifier_key, scope.regrouped)
    group by identifier_key
),

-- In a type that is not resolved, an identifier that is never a record's anchor does not become an entity.
secondary as (
    select identifier_key, count(*) as mention_count
    from scratch.contested_rows
    inner join work.identifiers using (identifier_key)
    where contested_rows.anchor_key != identifier_key and identifiers.entity_type in ($unresolved_types)
    group by identifier_key
)

select
    identifier_key,
    case
        when guarded.component_key is null then coalesce(components.component_key, identifier_key)
        else coalesce(split_parts.component_key, identifier_key)
    end as entity_key,
    coalesce(components.component_key, identifier_key) as cluster_key,
    seen.first_seen_at,
    seen.last_seen_at,
    seen.mention_count
from seen
left join secondary using (identifier_key)
left join scratch.components using (identifier_key)
left join scratch.guarded_identifiers as guarded using (identifier_key)
left join scratch.split_components as split_parts using (identifier_key)
where secondary.mention_count is distinct from seen.mention_count or components.component_key is not null
