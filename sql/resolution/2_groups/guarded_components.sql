/*
creates: table scratch.guarded_components
asset: resolved_{type}_identifiers
about: The components in which a link could be refused. Only these are resolved link by link.
grain: component
*/
with members as not materialized (
    select
        components.component_key,
        identifier_key,
        identifiers.identifier_type,
        identifiers.strength,
        identifiers.is_email,
        identifiers.is_role_mailbox,
        rules.max_held
    from scratch.components
    inner join work.identifiers using (identifier_key)
    left join work.identifier_rules as rules using (entity_type, identifier_type)
),

repeated_types as (
    select
        component_key,
        is_email,
        count(*) > max_held or count(*) filter (where strength = 'key') > 1 as has_too_many,
        count(*) filter (where strength = 'normal') > 1 as has_two_normal
    from members
    where strength != 'weak' or max_held is not null
    group by component_key, identifier_type, is_email, max_held
    having count(*) > 1
),

weak_members as (
    select component_key, identifier_key
    from members
    where
        strength = 'weak'
        and component_key in (select component_key from repeated_types where has_two_normal and not is_email)

    union

    select component_key, identifier_key
    from members
    where is_role_mailbox and component_key in (select component_key from repeated_types where has_two_normal)
),

link_ends as (
    select anchor_key as identifier_key from scratch.proposed_links
    union all
    select identifier_key from scratch.proposed_links
)

select component_key
from repeated_types
where has_too_many

union

-- A weak identifier with one link joins nobody to anybody.
select weak_members.component_key
from link_ends
inner join weak_members using (identifier_key)
group by weak_members.component_key, identifier_key
having count(*) > 1

union

select components.component_key
from work.override_links
inner join scratch.components on override_links.a_key = components.identifier_key
where override_links.action = 'separate'
