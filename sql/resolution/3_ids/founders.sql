/*
creates: table scratch.founders
asset: resolved_{type}_identifiers
about: >
  The entity that now holds each former id's founder. The founder is the strongest identifier that the id had when it
  first merged or was retired. When two founders are in different entities again, their merge is undone. When a
  founder returns to the sources, it brings its id back.
grain: former id whose founder is in the sources
*/
with keyed as (
    select
        previous_ids.entity_id,
        previous_ids.was_live,
        previous_ids.successor_id,
        coalesce(members.identifier_key, previous_ids.founder_key) as founder_key
    from scratch.previous_ids
    left join scratch.previous_members as members on previous_ids.founder_key = members.former_key
    where previous_ids.founder_key is not null
)

select keyed.entity_id, keyed.was_live, keyed.successor_id, keyed.founder_key, identifier_entities.entity_key
from keyed
inner join work.identifier_entities on keyed.founder_key = identifier_entities.identifier_key
-- A new normalising rule may have made several identifiers of one.
qualify row_number() over (partition by keyed.entity_id order by keyed.founder_key) = 1
