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
        identifier_class(identifiers.strength, identifiers.is_email) as class,
        rules.max_held
    from scratch.components
    inner join work.identifiers using (identifier_key)
    left join work.identifier_rules as rules using (entity_type, identifier_type)
),

repeated_types as (
    select
        component_key,
        count(*) > max_held as is_over_limit,
        min(case when class != 'weak' then class end) as class,
        count(*) filter (where class != 'weak') > 1 as can_conflict
    from members
    where class != 'weak' or max_held is not null
    group by component_key, identifier_type, max_held
    having count(*) > 1
),

with_several_names as (
    select components.component_key
    from work.names
    inner join scratch.components using (identifier_key)
    group by components.component_key
    having min(names.name) != max(names.name)
),

-- What two sides of each component could both hold.
could_hold as (
    select component_key, class from repeated_types where can_conflict
    union all
    select component_key, 'nothing' from with_several_names
),

possible_guards as (
    select distinct could_hold.component_key, guards.through
    from could_hold
    inner join work.guards on could_hold.class = guards.both_hold
    left join with_several_names on could_hold.component_key = with_several_names.component_key
    where guards.names != 'clash' or with_several_names.component_key is not null
),

suspects as materialized (
    select component_key, identifier_key, class
    from members
    semi join possible_guards using (component_key)
),

links as (
    select anchor_key, identifier_key, kind from scratch.proposed_links semi join suspects using (identifier_key)
),

-- Two anchors with the same email are joined by it before any weak link, unless a guard on that link could apply.
anchor_emails as (
    select links.anchor_key, min(links.identifier_key) as email_key
    from links
    inner join suspects using (identifier_key)
    where suspects.class = 'email' and links.kind = 'record'
    group by links.anchor_key
),

neighbours as (
    select identifier_key, anchor_key as neighbour_key from links
    union all
    select anchor_key, identifier_key from links
    union all
    select identifier_key, identifier_key from work.names semi join suspects using (identifier_key)
),

-- An identifier cannot be what joins two entities unless it has two neighbours, or one and a name of its own.
junctions as (
    select suspects.component_key, suspects.class
    from suspects
    inner join neighbours using (identifier_key)
    left join anchor_emails on neighbours.neighbour_key = anchor_emails.anchor_key and suspects.class = 'weak'
    group by suspects.component_key, suspects.class, identifier_key
    having
        min(coalesce(anchor_emails.email_key, neighbours.neighbour_key))
        != max(coalesce(anchor_emails.email_key, neighbours.neighbour_key))
),

link_classes as (
    select component_key, class as through from junctions
    union all
    select suspects.component_key, 'lost' from scratch.lost_links inner join suspects using (identifier_key)
    union all
    select suspects.component_key, links.kind from links inner join suspects using (identifier_key)
    where links.kind = 'subdomain'
)

select component_key from repeated_types where is_over_limit

union

select component_key from possible_guards where through = 'any'

union

select component_key from possible_guards semi join link_classes using (component_key, through)

union

select components.component_key
from work.override_links
inner join scratch.components on override_links.a_key = components.identifier_key
where override_links.action = 'separate'
