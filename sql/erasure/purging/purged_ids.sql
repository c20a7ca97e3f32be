/*
creates: table scratch.purged_ids
about: The erased ids that the warehouse still holds. One built elsewhere may know the entity by other ids.
grain: id
*/
with erased as (
    select hash from work.suppressions where kind = 'id'
),

touched as (
    select entity_key from previous.identifier_entities semi join scratch.purged_identifiers using (identifier_key)
),

holders as (
    select identifier_entities.entity_key
    from previous.identifier_entities
    semi join touched using (entity_key)
    left join scratch.purged_identifiers as purged using (identifier_key)
    group by identifier_entities.entity_key
    having count(purged.identifier_key) = count(*) or bool_or(purged.is_suppressed and purged.strength != 'weak')
),

live as (
    select entity_id from previous.live_entities where $is_erasing and salted(entity_id) in (select hash from erased)
    union
    select entity_id from previous.live_entities semi join holders using (entity_key)
)

select entity_id from live
union
select entity_id from previous.retired_ids where $is_erasing and salted(entity_id) in (select hash from erased)
union
select entity_id from previous.retired_ids where successor_id in (select entity_id from live)
union
select entity_id from previous.retired_ids where founder_key in (select identifier_key from scratch.purged_identifiers)
