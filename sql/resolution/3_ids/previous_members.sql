/*
creates: table scratch.previous_members
asset: resolved_{type}_identifiers
about: >
  The entity that each identifier of a former id is in now. `entity_key` is null if it has left the sources. If a new
  normalising rule changed its value, or its type took another's name, `identifier_key` is the key of what it became.
grain: identifier before this run, and what it has become
*/
with renamed as (
    select
        identifiers.identifier_key,
        identifiers.entity_type,
        coalesce(renamed_types.identifier_type, identifiers.identifier_type) as identifier_type,
        identifiers.identifier_value
    from scratch.previous_id_map
    anti join work.identifier_entities using (identifier_key)
    inner join work.identifiers using (identifier_key)
    left join work.renamed_types
        on
            identifiers.entity_type = renamed_types.entity_type
            and identifiers.identifier_type = renamed_types.former_type
),

vanished as (
    select
        identifier_key,
        entity_type,
        identifier_type,
        normalize(coalesce(rules.normalizer, default_normalizer(identifier_type)), identifier_value) as identifier_value
    from renamed
    left join work.identifier_rules as rules using (entity_type, identifier_type)
),

respelled as (
    select vanished.identifier_key as former_key, identifiers.identifier_key
    from vanished
    inner join work.identifiers using (entity_type, identifier_type, identifier_value)
),

members as (
    select
        previous_id_map.entity_id,
        previous_id_map.identifier_key as former_key,
        coalesce(respelled.identifier_key, previous_id_map.identifier_key) as identifier_key,
        previous_id_map.first_seen_at
    from scratch.previous_id_map
    left join respelled on previous_id_map.identifier_key = respelled.former_key

    union all

    select previous_id_map.entity_id, respellings.former_key, respellings.identifier_key, previous_id_map.first_seen_at
    from scratch.previous_id_map
    inner join scratch.respellings on previous_id_map.identifier_key = respellings.former_key
    anti join respelled
        on respellings.former_key = respelled.former_key and respellings.identifier_key = respelled.identifier_key
)

select members.entity_id, members.former_key, identifier_key, members.first_seen_at, identifier_entities.entity_key
from members
left join work.identifier_entities using (identifier_key)
where exists (select 1 from scratch.previous_id_map)
