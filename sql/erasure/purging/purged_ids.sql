/*
creates: table scratch.purged_ids
about: The erased ids that the warehouse still holds. One built elsewhere may know the entity by other ids.
grain: id
*/
with erased as (
    select hash from work.suppressions where kind = 'id'
),

holders as (
    select entity_key
    from previous.identifier_entities
    inner join scratch.purged_identifiers using (identifier_key)
    where purged_identifiers.strength != 'weak'
),

live as (
    select entity_id from previous.live_entities where salted(entity_id) in (select hash from erased)
    union
    select entity_id from previous.live_entities semi join holders using (entity_key)
)

select entity_id from live
union
select entity_id from previous.retired_ids where salted(entity_id) in (select hash from erased)
union
select entity_id from previous.retired_ids where successor_id in (select entity_id from live)
union
select entity_id from previous.retired_ids where founder_key in (select identifier_key from scratch.purged_identifiers)
