/*
creates: table scratch.refused_successors
asset: resolved_{type}_identifiers
about: >
  The entities that an id must not pass to, although they now hold one of its identifiers: those that the rules
  would have refused to merge with it. The next user of a device or an email address is someone else.
grain: former id and entity
*/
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
    select entity_id, entity_key, identifier_key from scratch.previous_parts
    union all
    select entity_id, entity_key, founder_key from scratch.founders where not was_live
),

ties as (
    select
        candidates.entity_id,
        candidates.entity_key,
        identifiers.strength = 'weak' as is_weak,
        identifiers.is_role_mailbox
    from candidates
    semi join reduced_ids using (entity_id)
    inner join work.identifiers using (identifier_key)
),

types_held as (
    select distinct ever_held.entity_id, identifiers.rank
    from ever_held
    inner join work.identifiers using (identifier_key)
    where identifiers.strength != 'weak'
),

-- The types of which the entity has values, and none that the id ever held.
clashes as (
    select ties.entity_id, ties.entity_key
    from ties
    inner join work.identifier_entities as members on ties.entity_key = members.entity_key
    inner join work.identifiers on members.identifier_key = identifiers.identifier_key
    inner join types_held on ties.entity_id = types_held.entity_id and identifiers.rank = types_held.rank
    left join ever_held
        on ties.entity_id = ever_held.entity_id and members.identifier_key = ever_held.identifier_key
    where
        identifiers.strength = 'key'
        or ties.is_role_mailbox
        or (ties.is_weak and not identifiers.is_email)
    group by ties.entity_id, ties.entity_key, identifiers.rank
    having count(ever_held.identifier_key) = 0
)

select distinct entity_id, entity_key
from clashes
