-- Lays the values of each pair side by side, and compares those that no round has compared yet.

-- `Chris` beside `Christopher` is a short form, and must not make him look like `Christine`.
update profiles set is_short_form = true
from (
    with rivals as materialized (
        select node, short.text, long.text as long_text
        from profiles as short
        inner join profiles as long using (node, field)
        where field = 'first_name' and strlen(short.text) < strlen(long.text)
    )

    select distinct node, text from rivals where given_name_level(text, long_text) in ('nickname', 'initial')
) as short_forms
where profiles.node = short_forms.node and profiles.text = short_forms.text and profiles.field = 'first_name';

-- A given name also meets the other side's family name, in case the two were swapped.
create or replace table value_pairs as
with sides as (
    select
        profiles.*,
        compared_fields.kind,
        greatest(profiles.own_holders, 1) as own,
        if(field = 'last_name', cast('first_name' as field_name), field) as slot
    from profiles
    inner join compared_fields using (field)
)

select
    pairs.a,
    pairs.b,
    one.field,
    one.field != other.field as is_swapped,
    if(is_swapped, cast('given_name' as field_kind), one.kind) as kind,
    one.text as a_text,
    other.text as b_text,
    -- Duplicates make a value look common, so those that have merged into either side do not count.
    case
        when one.text = other.text then greatest(one.holders, other.holders) - one.own - other.own
        else greatest(one.holders - one.own, other.holders - other.own) - 1
    end as others,
    one.is_short_form or other.is_short_form as has_short_form
from pairs
inner join sides as one on pairs.a = one.node
inner join sides as other on pairs.b = other.node and one.slot = other.slot;

-- Few pairs have crossed names that are at all alike, and the rest need not be weighed both ways.
delete from value_pairs
where is_swapped and not exists (
    select 1
    from value_pairs as crossed
    where
        crossed.a = value_pairs.a
        and crossed.b = value_pairs.b
        and crossed.is_swapped
        and jaro_similarity(crossed.a_text, crossed.b_text) >= 0.85
);

insert into comparisons
with unseen as materialized (
    select kind, a_text, b_text
    from (select distinct kind, a_text, b_text from value_pairs where a_text != b_text) as unequal
    anti join comparisons using (kind, a_text, b_text)
),

-- Organisations' names are compared by their words, and a rare word counts for more than `services`.
words as (
    select
        a_text,
        b_text,
        word,
        list_contains(string_split(a_text, ' '), word) as is_in_a,
        list_contains(string_split(b_text, ' '), word) as is_in_b
    from (
        select a_text, b_text, unnest(list_distinct(string_split(a_text || ' ' || b_text, ' '))) as word
        from unseen
        where kind = 'organization_name'
    ) as listed
),

organizations as (
    select
        a_text,
        b_text,
        sum(rarity) filter (where is_in_a and is_in_b)
        / least(sum(rarity) filter (where is_in_a), sum(rarity) filter (where is_in_b)) as overlap,
        min(holders) filter (where is_in_a and is_in_b) as holders
    from words
    inner join name_words using (word)
    group by a_text, b_text
)

select kind, a_text, b_text, level_of(kind, a_text, b_text), null
from unseen
where kind != 'organization_name'

union all

-- What two names share is as common as the rarest word of it.
select
    'organization_name',
    a_text,
    b_text,
    organization_level(a_text, b_text, coalesce(overlap, 0)) as level,
    if(level = 'typo', null, holders)
from organizations;
