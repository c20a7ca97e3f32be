-- Each entity proposes its best link, if that is sure enough for this round.

create or replace table proposals as
with ends as (
    select unnest([a, b]) as node, a, b, weight
    from scores
    where doubt is null and weight >= $merge_weight + $margin
),

-- On a tie, the link between the earliest nodes is the best.
choices as (
    select min(struct_pack(loss := -weight, a := a, b := b)) as link from ends group by node
),

chosen as (
    select distinct link.a, link.b, -link.loss as weight from choices
),

busy as (
    select node from (select unnest([a, b]) as node from chosen) as linked group by node having count(*) > 1
)

-- Links that meet would also join entities that nothing has compared, so `merging.py` looks at those first.
select a, b, weight, a in (select node from busy) or b in (select node from busy) as is_chained
from chosen;

-- What the ends of those links must have in common, if both have it at all, to be joined without another comparison.
create or replace view marks as
select node, cast(field as varchar) as field, text
from profiles
inner join compared_fields using (field)
where
    if($is_person, role is not null and role != 'gender', kind in ('organization_name', 'address', 'code'))
    and node in (select unnest([a, b]) from proposals where is_chained);
