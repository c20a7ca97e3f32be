/*
creates: table work.shared_identifiers
asset: entity_identifiers_edges
about: An identifier stays shared when one of its crowd is erased, or the rest would merge. The erased one still counts.
grain: shared identifier
only_if: has_erasures
otherwise: scratch.unscreened_shared_identifiers
key: [identifier_key]
replaces: in_scope(identifier_key, scope.identifiers)
columns:
  identifier_key: bigint
  linked_type: label
  linked_count: bigint
  max_shared: integer
*/
with once_shared as (
    select identifier_key
    from work.kept_shared
    anti join scratch.unscreened_shared_identifiers using (identifier_key)
    inner join work.identifiers as kept using (identifier_key)
    where
        in_scope(identifier_key, scope.identifiers)
        and kept.strength != 'key'
        and not kept.is_allowed
),

neighbours as (
    select identifier_key, anchor_key as neighbour_key from work.record_links
    union all
    select anchor_key, identifier_key from work.record_links
),

link_counts as (
    select once_shared.identifier_key, others.identifier_type as linked_type, count(*) as linked_count
    from once_shared
    inner join neighbours on once_shared.identifier_key = neighbours.identifier_key
    inner join work.identifiers as others on neighbours.neighbour_key = others.identifier_key
    group by all
),

largest as (
    select identifier_key, linked_type, linked_count
    from link_counts
    qualify row_number() over (partition by identifier_key order by linked_count desc, linked_type asc) = 1
)

select identifier_key, linked_type, linked_count, max_shared from scratch.unscreened_shared_identifiers
union all
select
    identifier_key,
    linked_type,
    linked_count + 1 as linked_count,
    cast(largest.linked_count as integer) as max_shared
from largest
