-- Records the pairs in `reported` with their score, and with lines of evidence whose weights add up to it.

insert into links
with ceilings (doubt, ceiling) as (
    -- However much else agrees, a pair with a doubt is no likelier than this, in hundredths of a bit.
    values
        ('could be twins', 200),
        ('could be a changed name', 200),
        ('could be namesakes', 150),
        ('could be relatives', 150),
        ('could be two branches', 150),
        ('could be either of two', 100),
        ('could be parent and child', 100),
        ('could be sister companies', 100),
        ('too little to go on', 100),
        ('neighbours', -200),
        ('parent and child', -200),
        ('relatives or colleagues', -200)
),

scored as (
    select
        a,
        b,
        doubt,
        scores.weight,
        totals.place_discount,
        coalesce(bits(1 / (1 / odds(scores.weight) + 1 / odds(ceilings.ceiling))), scores.weight) as final_weight
    from scores
    semi join reported using (a, b)
    inner join totals using (a, b)
    left join ceilings using (doubt)
    where $is_match or final_weight >= $review_weight
),

lines as (
    select
        a,
        b,
        list_sort(list((
            field,
            evidence_line(
                field,
                a_text,
                b_text,
                concat(if(level = 'unlike', 'different', level), if(is_swapped, ', names swapped', '')),
                field_weights.weight
            )
        ))) as lines
    from field_weights
    semi join scored using (a, b)
    group by a, b
)

select
    a,
    b,
    $is_match,
    round(1 / (1 + 1 / odds(final_weight)), 6),
    concat(
        '[',
        concat_ws(
            ',',
            evidence_line ('prior', null, null, format('1 in {:,}', cast(1 / odds($prior) as bigint)), $prior),
            array_to_string(list_transform(lines.lines, lambda line: line[2]), ','),
            if(place_discount != 0, evidence_line('place', null, null, 'its parts overlap', place_discount), null),
            if(doubt is not null, evidence_line('doubt', null, null, doubt, final_weight - weight), null)
        ),
        ']'
    )
from scored
inner join lines using (a, b);
