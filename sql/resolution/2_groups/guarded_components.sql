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
        case when count(*) filter (where class != 'weak') > 1 then min(nullif(class, 'weak')) end as class
    from members
    where class != 'weak' or max_held is not null
    group by component_key, identifier_type, max_held
    having count(*) > 1
),

neighbours as not materialized (
    select identifier_key, anchor_key as neighbour_key, true as is_linked from scratch.proposed_links
    union all
    select anchor_key, identifier_key, false from scratch.proposed_links
    union all
    select identifier_key, identifier_key as neighbour_key, false
    from work.names
    where in_scope(identifier_key, scope.regrouped)
),

-- A link cannot join two entities unless its weaker end has another neighbour, or a name of its own.
with_two_neighbours as (
    select identifier_key
    from neighbours
    group by identifier_key
    having bool_or(is_linked) and min(neighbour_key) != max(neighbour_key)
),

junctions as materialized (
    select component_key, identifier_key, class
    from members
    semi join with_two_neighbours using (identifier_key)
    where class in (select guards.through from work.guards)
),

-- Anchors with the same email are joined by it before any weak link, unless a guard on the email's link could apply.
anchor_emails as (
    select links.anchor_key, min(identifier_key) as email_key
    from scratch.proposed_links as links
    inner join junctions using (identifier_key)
    where junctions.class = 'email' and links.kind = 'record'
    group by links.anchor_key
),

doubtful_links as materialized (
    select junctions.component_key, junctions.class as through
    from junctions
    inner join neighbours using (identifier_key)
    left join anchor_emails on neighbours.neighbour_key = anchor_emails.anchor_key
    group by junctions.component_key, junctions.class, identifier_key
    having
        junctions.class != 'weak'
        or min(coalesce(anchor_emails.email_key, neighbours.neighbour_key))
        != max(coalesce(anchor_emails.email_key, neighbours.neighbour_key))

    union

    select components.component_key, 'lost' from scratch.lost_links inner join scratch.components using (identifier_key)

    union

    select components.component_key, links.kind
    from scratch.proposed_links as links
    inner join scratch.components using (identifier_key)
    where links.kind = 'subdomain'
),

with_several_names as (
    select components.component_key
    from scratch.components
    semi join doubtful_links using (component_key)
    inner join work.names on components.identifier_key = names.identifier_key
    group by components.component_key
    having min(names.name) != max(names.name)
),

-- The values of `guards.both_hold` that two sides of each component could meet.
could_hold as (
    select component_key, class from repeated_types
    union all
    select component_key, 'nothing' from with_several_names
),

possible_guards as (
    select could_hold.component_key, guards.through
    from could_hold
    inner join work.guards on could_hold.class = guards.both_hold
    left join with_several_names on could_hold.component_key = with_several_names.component_key
    where guards.names != 'clash' or with_several_names.component_key is not null
)

select component_key from repeated_types where is_over_limit

union

select component_key from possible_guards where through = 'any'

union

select component_key from possible_guards semi join doubtful_links using (component_key, through)

union

select components.component_key
from work.override_links
inner join scratch.components on override_links.a_key = components.identifier_key
where override_links.action = 'separate'
