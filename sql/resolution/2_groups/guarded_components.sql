/*
creates: table scratch.guarded_components
asset: resolved_{type}_identifiers
about: >
  The components in which a guard, a limit or a separation could refuse a link. Only these are resolved link by link.
grain: component
*/
with members as not materialized (
    select
        components.component_key,
        identifier_key,
        identifiers.identifier_type,
        identifier_class(identifiers.strength, identifiers.is_email, identifiers.is_role_mailbox) as class,
        rules.max_held
    from scratch.components
    inner join work.identifiers using (identifier_key)
    left join work.identifier_rules as rules using (entity_type, identifier_type)
),

repeated_types as (
    select component_key, identifier_type, count(*) > max_held as is_over_limit
    from members
    where class != 'weak' or max_held is not null
    group by component_key, identifier_type, max_held
    having count(*) > 1
),

-- A guard can only apply in a component that has two values of one type.
possible_guards as (
    select distinct members.component_key, guards.through
    from members
    semi join repeated_types using (component_key, identifier_type)
    inner join work.guards on members.class = guards.both_hold
),

guarded_members as (
    select members.component_key, members.identifier_key
    from members
    semi join possible_guards
        on members.component_key = possible_guards.component_key and members.class = possible_guards.through
),

link_ends as (
    select anchor_key as identifier_key from scratch.proposed_links
    union all
    select identifier_key from scratch.proposed_links
)

select component_key from repeated_types where is_over_limit

union

select component_key from possible_guards where through = 'any'

union

-- An identifier with only one link cannot be what joins two entities.
select guarded_members.component_key
from link_ends
inner join guarded_members using (identifier_key)
group by guarded_members.component_key, identifier_key
having count(*) > 1

union

select components.component_key
from work.override_links
inner join scratch.components on override_links.a_key = components.identifier_key
where override_links.action = 'separate'
