/*
creates: table scratch.unscreened_shared_identifiers
asset: entity_identifiers_edges
about: Identifiers that link to too many others of one type, such as an office phone. They merge nobody.
grain: shared identifier
*/
with neighbours as not materialized (
    select identifier_key, anchor_key as neighbour_key, true as is_anchor from work.record_links
    union all
    select anchor_key, identifier_key, false from work.record_links
),

with_many_links as (
    select identifier_key
    from neighbours
    where in_scope(identifier_key, scope.identifiers)
    group by identifier_key
    having count(*) > $least_max_shared
),

candidates as (
    select
        identifiers.identifier_key,
        identifiers.is_email,
        coalesce(rules.max_shared, case identifiers.strength when 'weak' then 3 else 10 end) as max_shared
    from work.identifiers
    semi join with_many_links using (identifier_key)
    left join work.identifier_rules as rules using (entity_type, identifier_type)
    where
        identifiers.strength != 'key'
        and not identifiers.is_allowed
        and identifiers.entity_type not in ($unresolved_types)
),

link_counts as (
    select
        candidates.identifier_key,
        candidates.max_shared,
        others.identifier_type as linked_type,
        count(*) as linked_count
    from candidates
    inner join neighbours on candidates.identifier_key = neighbours.identifier_key
    inner join work.identifiers as others on neighbours.neighbour_key = others.identifier_key
    where neighbours.is_anchor or (candidates.is_email and others.strength = 'normal')
    group by all
)

select identifier_key, linked_type, linked_count, max_shared
from link_counts
where linked_count > max_shared
qualify row_number() over (partition by identifier_key order by linked_count desc, linked_type asc) = 1
