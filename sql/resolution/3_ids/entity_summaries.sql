/*
creates: table scratch.unscreened_entity_summaries
asset: resolved_{type}_identifiers
about: Each entity's least identifier, when it was first and last seen, and the id it would get if it were new.
grain: entity
*/
with members as (
    select
        identifier_entities.entity_key,
        identifiers.entity_type,
        identifiers.identifier_type,
        identifiers.identifier_value,
        identifier_entities.first_seen_at,
        identifier_entities.last_seen_at
    from work.identifier_entities
    inner join work.identifiers using (identifier_key)
    where in_scope(identifier_key, scope.affected)
),

summaries as (
    select
        entity_key,
        entity_type,
        min(identifier_type || chr(1) || identifier_value) as least_identifier,
        min(first_seen_at) as first_seen_at,
        max(last_seen_at) as last_seen_at
    from members
    group by entity_key, entity_type
)

select
    entity_key,
    entity_type,
    id_prefix(entity_type) || '_' as prefix,
    least_identifier,
    first_seen_at,
    last_seen_at,
    id_prefix(entity_type) || '_' || md5(replace(least_identifier, chr(1), '-')) as natural_id
from summaries
