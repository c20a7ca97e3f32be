/*
creates: table scratch.taken_ids
asset: resolved_{type}_identifiers
about: The natural ids that a new entity cannot use, because they were issued before or two entities would share one.
grain: id
*/
with issued as (
    select entity_id from previous.live_entities
    union all
    select entity_id from previous.retired_ids
),

-- The type `a` with the value `b-c` and the type `a-b` with the value `c` hash alike.
with_dash_in_type as (
    select natural_id from scratch.entity_summaries
    where contains(split_part(least_identifier, chr(1), 1), '-')
)

select entity_id
from issued
where entity_id in (select entity_summaries.natural_id from scratch.entity_summaries)

union

select natural_id
from scratch.entity_summaries
semi join with_dash_in_type using (natural_id)
group by natural_id
having count(*) > 1
