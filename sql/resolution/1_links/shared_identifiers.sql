/*
creates: table scratch.unscreened_shared_identifiers
asset: entity_identifiers_edges
about: >
  Identifiers that link to too many others of one type, such as an office phone. They merge nobody. One whose records
  all have the same person's name is not shared, however many they are.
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
        identifier_class(identifiers.strength, identifiers.is_email) as class,
        coalesce(rules.max_shared, case identifiers.strength when 'weak' then 3 else 10 end) as max_shared
    from work.identifiers
    semi join with_many_links using (identifier_key)
    left join work.identifier_rules as rules using (entity_type, identifier_type)
    where
        identifiers.strength != 'key'
        and not identifiers.is_allowed
        and identifiers.entity_type not in ($unresolved_types)
),

counted as not materialized (
    select
        candidates.identifier_key,
        candidates.max_shared,
        neighbours.neighbour_key,
        others.identifier_type as linked_type,
        candidates.class != 'email' and identifier_class(others.strength, others.is_email) = 'id' as is_counted_by_email
    from candidates
    inner join neighbours on candidates.identifier_key = neighbours.identifier_key
    inner join work.identifiers as others on neighbours.neighbour_key = others.identifier_key
    where
        neighbours.is_anchor
        or (others.strength = 'normal' and candidates.class = 'email')
        or (others.strength = 'normal' and candidates.class = 'id' and others.is_email)
),

crowded as materialized (
    select * from counted qualify count(*) over (partition by identifier_key, linked_type) > max_shared
),

-- Duplicates of one contact have one email, and must not make that contact's phone look shared.
crowded_sets as (
    select set_key, identifier_key
    from scratch.record_members
    where identifier_key in (select crowded.identifier_key from crowded where crowded.is_counted_by_email)
),

set_emails as (
    select
        members.set_key,
        arg_min(members.identifier_key, (identifiers.rank, identifiers.identifier_value)) as neighbour_key,
        min(case when identifiers.is_email and identifiers.strength != 'weak' then identifiers.identifier_value end)
            as email
    from scratch.record_members as members
    semi join crowded_sets on members.set_key = crowded_sets.set_key
    inner join work.identifiers on members.identifier_key = identifiers.identifier_key
    group by members.set_key
),

anchor_emails as (
    select crowded_sets.identifier_key, set_emails.neighbour_key, min(set_emails.email) as email
    from crowded_sets
    inner join set_emails using (set_key)
    group by all
),

link_counts as (
    select
        identifier_key,
        crowded.max_shared,
        crowded.linked_type,
        count(*) - count(emails.email) filter (where crowded.is_counted_by_email)
        + count(distinct emails.email) filter (where crowded.is_counted_by_email) as linked_count
    from crowded
    left join anchor_emails as emails using (identifier_key, neighbour_key)
    group by identifier_key, crowded.max_shared, crowded.linked_type
),

-- The records that carry it: those of each anchor, and those that it anchors itself.
carriers as (
    select identifier_key, anchor_key from work.record_links semi join link_counts using (identifier_key)
    union
    select identifier_key, identifier_key as anchor_key from link_counts
),

carried_names as (
    select carriers.identifier_key, carriers.anchor_key, names.name
    from carriers
    inner join work.names on carriers.anchor_key = names.named_key
    where carriers.anchor_key != carriers.identifier_key

    union all

    select carriers.identifier_key, carriers.anchor_key, names.name
    from carriers
    inner join work.names on carriers.anchor_key = names.identifier_key and carriers.identifier_key = names.named_key
),

names_by_carrier as (
    select identifier_key, string_agg(name, chr(31)) as names from carried_names group by identifier_key, anchor_key
),

of_one_person as (
    select identifier_key
    from names_by_carrier
    group by identifier_key
    having records_agree(string_agg(names, chr(30)))
)

select identifier_key, linked_type, linked_count, max_shared
from link_counts
anti join of_one_person using (identifier_key)
where linked_count > max_shared
qualify row_number() over (partition by identifier_key order by linked_count desc, linked_type asc) = 1
