/*
creates: table scratch.hashed_types
about: >
  The names under which each type's identifiers may be in the list. A hash covers the names that a type had at the
  time, and it may have been renamed since. `is_new` means that no erasure knew the type by any of them.
grain: identifier type and name
*/
with types as (
    select distinct entity_type, identifier_type from ephemeral.met_identifiers
),

identifier_names as (
    select entity_type, identifier_type, identifier_type as listed_type from types
    union
    select entity_type, identifier_type, former_type
    from work.renamed_types
    semi join types using (entity_type, identifier_type)
),

names as (
    select entity_type, identifier_type, entity_type as listed_entity_type, listed_type from identifier_names
    union
    -- A new entity type takes over the erasures of one that the config no longer has.
    select
        identifier_names.entity_type,
        identifier_names.identifier_type,
        gone.entity_type as listed_entity_type,
        listed_type
    from identifier_names
    inner join work.listed_types as gone on identifier_names.listed_type = gone.identifier_type
    anti join work.listed_types as known on identifier_names.entity_type = known.entity_type
    where gone.entity_type not in ($entity_types)
)

select
    names.*,
    count(known.identifier_type) over (partition by names.entity_type, names.identifier_type) = 0 as is_new
from names
left join work.listed_types as known
    on names.listed_entity_type = known.entity_type and names.listed_type = known.identifier_type
