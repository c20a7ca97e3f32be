/*
creates: table scratch.previous_parts
asset: resolved_{type}_identifiers
about: >
  The entities that each former entity's identifiers are in now, with the strongest (then oldest) identifier
  that went to each. `entity_key` is null for identifiers that left the sources.
grain: former id and entity
*/
with strongest as (
    select
        members.entity_id,
        members.entity_key,
        identifier_key,
        identifiers.rank,
        members.first_seen_at,
        identifiers.identifier_value
    from scratch.previous_members as members
    inner join work.identifiers using (identifier_key)
    qualify row_number() over (
        partition by members.entity_id, members.entity_key
        order by identifiers.rank, members.first_seen_at nulls last, identifiers.identifier_value
    ) = 1
)

select
    entity_id,
    entity_key,
    identifier_key,
    row_number() over (
        partition by entity_id order by rank, first_seen_at nulls last, identifier_value
    ) as position
from strongest
