/*
creates: table scratch.refused_successors
asset: resolved_{type}_identifiers
about: >
  The entities that must not inherit an id, although they now hold one of its identifiers, because a guard would have
  refused to merge them with it. The next user of a device or an email address is someone else.
grain: former id and entity
*/
-- An id that is still whole, and never lost an identifier, has nothing to conflict with.
with reduced_ids as (
    select entity_id from scratch.previous_parts where position = 2
    union
    select entity_id from scratch.previous_losses
),

ever_held as (
    select entity_id, identifier_key from scratch.previous_members semi join reduced_ids using (entity_id)
    union
    select entity_id, identifier_key from scratch.previous_losses semi join reduced_ids using (entity_id)
),

candidates as (
    select entity_id, entity_key, identifier_key, position > 1 as is_lesser_part from scratch.previous_parts
    union all
    select entity_id, entity_key, founder_key, false from scratch.founders where not was_live
),

-- The identifier that leads from the id to the entity counts as a link between them.
links as (
    select
        candidates.entity_id,
        candidates.entity_key,
        candidates.is_lesser_part,
        identifier_class(identifiers.strength, identifiers.is_email) as class
    from candidates
    semi join reduced_ids using (entity_id)
    inner join work.identifiers using (identifier_key)
),

former_names as (
    select members.entity_id, string_agg(previous_names.name, chr(31)) as names
    from scratch.previous_members as members
    semi join reduced_ids using (entity_id)
    inner join scratch.previous_names on members.former_key = previous_names.identifier_key
    group by members.entity_id
),

present_names as (
    select members.entity_key, string_agg(names.name, chr(31)) as names
    from work.identifier_entities as members
    semi join links using (entity_key)
    inner join work.names on members.identifier_key = names.identifier_key
    group by members.entity_key
),

types_held as (
    select distinct ever_held.entity_id, identifiers.identifier_type
    from ever_held
    inner join work.identifiers using (identifier_key)
    where identifiers.strength != 'weak'
),

-- The types that both hold, with no value in common.
in_conflict as (
    select
        links.entity_id,
        links.entity_key,
        min(identifier_class(identifiers.strength, identifiers.is_email)) as class
    from links
    inner join work.identifier_entities as members on links.entity_key = members.entity_key
    inner join work.identifiers on members.identifier_key = identifiers.identifier_key
    inner join types_held
        on links.entity_id = types_held.entity_id and identifiers.identifier_type = types_held.identifier_type
    left join ever_held
        on links.entity_id = ever_held.entity_id and members.identifier_key = ever_held.identifier_key
    where identifiers.strength != 'weak'
    group by links.entity_id, links.entity_key, identifiers.identifier_type
    having count(ever_held.identifier_key) = 0

    union all

    select entity_id, entity_key, 'nothing' from links where is_lesser_part
),

-- A retired id has no names to compare. One that was merged counts as agreeing, and one that is gone as clashing.
compared as (
    select
        links.*,
        case
            when previous_ids.was_live
                then coalesce(compare_name_lists(former_names.names, present_names.names), 'neither')
            when previous_ids.successor_id is null then 'clash'
            else 'agree'
        end as verdict
    from links
    inner join scratch.previous_ids on links.entity_id = previous_ids.entity_id
    left join former_names on links.entity_id = former_names.entity_id
    left join present_names on links.entity_key = present_names.entity_key
)

select distinct entity_id, entity_key
from compared
inner join in_conflict using (entity_id, entity_key)
inner join work.guards on in_conflict.class = guards.both_hold
where guards.through in ('any', compared.class) and (guards.names = 'any' or contains(guards.names, compared.verdict))
