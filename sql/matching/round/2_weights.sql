-- What each field adds to a pair or takes from it, by the two of its values that are most alike.

create or replace table field_weights as
with compared as (
    select
        value_pairs.a,
        value_pairs.b,
        field,
        kind,
        value_pairs.is_swapped,
        value_pairs.has_short_form,
        a_text,
        b_text,
        if(a_text = b_text, 'equal', coalesce(comparisons.level, 'different')) as level,
        frequency(
            greatest(value_pairs.others, comparisons.holders - 2),
            sizes.population,
            sizes.variety,
            cast($share_left as double)
        ) as frequency
    from value_pairs
    left join comparisons using (kind, a_text, b_text)
    inner join (select field, population, variety from compared_fields) as sizes using (field)
),

best as (
    select
        compared.a,
        compared.b,
        compared.field,
        compared.is_swapped,
        count(*) as tries,
        max(struct_pack(
            weight := bits(levels.m / least(1, coalesce(levels.spread * compared.frequency, 1))),
            agrees := levels.spread is not null,
            level := level,
            a_text := compared.a_text,
            b_text := compared.b_text
        )) as best
    from compared
    inner join levels using (kind, level)
    where not (compared.has_short_form and level in ('nickname', 'initial'))
    group by all
)

-- Several values are several tries at agreeing by chance. Most are misspellings of one value, which help a near miss
-- more than an exact hit. A swap is a slip of its own, and costs half a bit a name.
select
    a,
    b,
    field,
    is_swapped,
    best.a_text,
    best.b_text,
    best.level,
    best.agrees,
    greatest(
        best.weight - bits(sqrt(if(best.level = 'equal', greatest(tries / 4, 1), tries))),
        if(best.weight > 0, 0, null)
    ) - if(is_swapped, 50, 0) as weight
from best;

-- Names count as they were written, or swapped if that fits better.
create or replace table name_orders as
select
    a,
    b,
    sum(weight) filter (where is_swapped) > coalesce(sum(weight) filter (where not is_swapped), 0) as is_swapped
from field_weights
semi join (select a, b from value_pairs where is_swapped) as crossed using (a, b)
where field in ('first_name', 'last_name')
group by a, b;

delete from field_weights
using name_orders
where
    field_weights.a = name_orders.a
    and field_weights.b = name_orders.b
    and field_weights.field in ('first_name', 'last_name')
    and field_weights.is_swapped != name_orders.is_swapped;
