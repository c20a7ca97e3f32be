-- Each pair's total weight, and the doubt, if any, that keeps it from being merged unasked.
--
-- The weight tells a match from two strangers. But relatives and colleagues are no strangers: they share a family name,
-- an address or a phone, and only a field or two tells them apart. So those fields must also speak for the match.

create or replace view field_lines as
select * from field_weights inner join compared_fields using (field);

-- Street, city and postal code say much the same, so the most telling of them counts in full and the rest by half.
create or replace table totals as
with sums as (
    select
        a,
        b,
        sum(weight) as weight,
        sum(weight) filter (where is_place) as all_places,
        max(weight) filter (where is_place) as best_place,
        min(weight) filter (where is_place) as worst_place
    from field_lines
    group by a, b
),

-- Keys, limits and separations refuse a pair whatever its weight.
refused as (
    select pairs.a, pairs.b
    from pairs
    inner join node_quotas as one on pairs.a = one.node
    inner join node_quotas as other on pairs.b = other.node and one.quota = other.quota
    where one.held + other.held > one.max_held
)

select
    a,
    b,
    coalesce(divide(if(best_place > 0, best_place, worst_place) - all_places, 2), 0) as place_discount,
    cast(weight + $prior +place_discount as integer) as total
from sums
anti join refused using (a, b)
where total > $hopeless;

-- The level of each field that matters to the doubts, or null if a side has no value for it.
create or replace view findings as
with field_levels as (
    select
        a,
        b,
        totals.total as weight,
        case
            when not bool_or(is_swapped) then max(level) filter (where role = 'given')
            when not bool_and(agrees) filter (where is_swapped) then 'unlike'
            when bool_or(level = 'similar') filter (where is_swapped) then 'similar'
            when count(*) filter (where is_swapped) = 2 then 'equal'
        end as given,
        max(level) filter (where role = 'middle') as middle,
        max(level) filter (where role = 'family' and not is_swapped) as family,
        max(a_text) filter (where role = 'family' and not is_swapped) as family_name,
        max(level) filter (where role = 'generation') as generation,
        max(level) filter (where role = 'gender') as gender,
        -- A year alone, or a date that many share, does not say who was born then.
        max(level) filter (
            where role = 'birth' and (not agrees or (strlen(a_text) > 4 and (level != 'equal' or lines.weight >= 400)))
        ) as birth,
        arg_max(level, (lines.weight, level)) filter (where kind = 'organization_name') as name,
        arg_max(level, (lines.weight, level)) filter (where kind = 'address') as address,
        min(level) filter (where kind = 'code' and level in ('equal', 'typo') and lines.weight > 600) as code,
        min(level) filter (where kind = 'email' and level in ('equal', 'typo') and lines.weight > 600) as email,
        bool_or(kind = 'code' and level != 'equal') as has_other_code,
        bool_or(kind = 'domain' and level = 'equal') as has_same_domain,
        bool_or(kind = 'phone' and level in ('equal', 'part')) as has_same_phone,
        count(*) filter (where is_detail and level != 'similar' and lines.weight > 300) as details,
        bool_or(agrees and (role is null or role = 'birth')) as has_more_than_name,
        count(*) filter (where agrees) as agreements
    from totals
    inner join field_lines as lines using (a, b)
    group by a, b, totals.total
),

suffixed as (
    select node from profiles where field = 'name suffix'
)

select
    *,
    coalesce(given in ('similar', 'unlike', 'different'), false) as given_differs,
    coalesce(birth in ('equal', 'day and month swapped'), false) as has_same_birth,
    has_same_birth or coalesce(birth = 'typo', false) as has_like_birth,
    coalesce(not given_differs and family != 'different', given = 'equal', false) as has_same_name,
    -- Colleagues have numbers and addresses that are nearly the same, so a near miss counts only with some backing.
    coalesce(code = 'equal' or (code = 'typo' and (has_like_birth or has_same_name)), false) as has_same_code,
    coalesce(email = 'equal' or (email = 'typo' and family is distinct from 'different'), false) as has_same_email,
    -- Where names are often garbled, a birth date that agrees excuses a name that does not.
    has_like_birth and $has_garbled_names as is_excused,
    a in (select node from suffixed) or b in (select node from suffixed) as has_suffix,
    coalesce(family_name in (select word from common_family_names), false) as has_common_name
from field_levels;

create or replace table scores as
select
    a,
    b,
    weight,
    has_same_code and given_differs as proves_wrong_name,
    has_same_code or has_same_email or (has_same_birth and given is not distinct from 'equal') as is_specific,
    case
        when generation = 'different' then 'parent and child'
        when has_same_code then null
        when birth = 'a generation apart' then 'parent and child'

        -- The given names differ.
        when given_differs and family = 'different' then 'relatives or colleagues'
        when given_differs and has_same_birth and (given = 'different' or not is_excused) then 'could be twins'
        when given = 'different' or (given = 'unlike' and not is_excused) then 'relatives or colleagues'
        when given = 'similar' and (not $has_garbled_names or birth = 'different') then 'could be relatives'

        -- The given names agree, or one is missing.
        when agreements < 2 and not $is_repetitive then 'too little to go on'
        when has_same_email then null
        when middle = 'different' then 'could be relatives'
        when gender = 'different' and given != 'equal' and not is_excused then 'could be relatives'
        when is_excused or (has_same_birth and family is distinct from 'different') then null
        when has_same_birth then if(given is not null and details > 1, null, 'could be a changed name')

        -- Nothing shows that they were born on one day.
        when has_suffix and generation is null then 'could be parent and child'
        when family = 'different' then 'relatives or colleagues'
        when birth = 'different' or (has_common_name and not has_more_than_name) then 'could be namesakes'
        when $is_repetitive then null
        when given is null then 'could be relatives'
        when details = 0 or family = 'similar' then 'could be namesakes'
    end as doubt
from findings
where $is_person

union all

select
    a,
    b,
    weight,
    false as proves_wrong_name,
    has_same_code or has_same_domain as is_specific,
    case
        when has_same_code and not has_other_code then null
        when has_other_code or name = 'another number' then 'could be sister companies'
        when has_same_domain then null
        when address in ('similar', 'different') then 'could be two branches'
        when has_same_phone or has_same_email then if(agreements < 2, 'too little to go on', null)
        when name is null or name = 'different' then 'neighbours'
        when name = 'similar' then 'could be sister companies'
        when name != 'equal' and details = 0 then 'could be namesakes'
    end as doubt
from findings
where not $is_person;

-- A record that fits two people about equally, as `J Smith` does where John and Jane live, belongs to neither yet.
update scores set doubt = 'could be either of two'
from (
    with ends as (
        select a, b, unnest([a, b]) as node, unnest([b, a]) as partner, weight
        from scores
        where doubt is null and not is_specific and weight >= $merge_weight and not $has_garbled_names
    )

    select distinct unnest([one.a, other.a]) as a, unnest([one.b, other.b]) as b
    from scores as rivals
    inner join ends as one on rivals.a = one.partner
    inner join ends as other on rivals.b = other.partner and one.node = other.node
    where
        rivals.doubt in ('could be twins', 'relatives or colleagues', 'parent and child', 'could be sister companies')
        and abs(one.weight - other.weight) < 300
) as torn
where scores.a = torn.a and scores.b = torn.b;

-- A pair that was refused, or is hopeless, is not looked at again.
create or replace table pairs as
select a, b from scores;
