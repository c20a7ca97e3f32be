-- Each value in the form in which it is compared, and how common it is.
-- The functions named `..._of` are Python, in nexus_assets/matching.

-- Counting edits takes time in the square of the length, so a long text is compared by its start.
create view observed as
select entity_key, field as source_field, if(strlen(value) > 200, left(value, 200), value) as value
from match_values
where entity_type = $entity_type;

-- Lower-case ASCII words with one space between them.
create macro words(value) as
case
    when regexp_full_match(value, '[A-Za-z0-9]+( [A-Za-z0-9]+)*') then lower(value)
    else trim(regexp_replace(
        replace(lower(if(strlen(value) = length(value), value, ascii_of(value))), '''', ''), '[^a-z0-9]+', ' ', 'g'
    ))
end;

create macro digits(value) as regexp_replace(value, '[^0-9]+', '', 'g');

-- Nothing but zeros and dashes.
create macro is_blank(text) as if(ascii(text) < ascii('1'), regexp_full_match(text, '[0-]*'), false);

create macro gender(word) as
case when word in ('m', 'male', 'man') then 'male' when word in ('f', 'female', 'woman') then 'female' end;

-- `info@` tells of a company, but not of which person there.
create macro own_email(email) as
case when not $is_person or split_part(email, '@', 1) not in (select word from role_mailboxes) then email end;

-- Values that are slow to read are read once each. A person's name gives a row for each of its parts.
create table readings as
with written as (
    select fields.field, fields.kind, fields.name_part, distinct_values.value
    from (
        select distinct source_field, value
        from observed
        where source_field in (select cast(field as varchar) from fields where is_slow)
    ) as distinct_values
    inner join fields on distinct_values.source_field = cast(fields.field as varchar)
),

-- Most names are one plain word to a part, and need no parser.
names as (
    select
        field,
        name_part,
        value,
        string_split(lower(value), ' ') as words,
        regexp_full_match(value, if(name_part = 'whole', '[A-Za-z]+ [A-Za-z]+', '[A-Za-z]+'))
        and words[1] not in (select word from special_words)
        and words[-1] not in (select word from special_words) as is_plain
    from written
    where name_part is not null
),

parts as (
    select field, value, 'first_name' as part, words[1] as text from names where is_plain and name_part != 'family'
    union all
    select field, value, 'last_name', words[-1] from names where is_plain and name_part != 'given'
    union all
    select field, value, unnest(name_parts_of(value, name_part), recursive := true) from names where not is_plain
)

select field, value, cast(part as field_name) as compared_field, text
from parts

union all

select
    field,
    value,
    field as compared_field,
    case kind
        when 'date' then if(regexp_matches(value, '^\d{4}-\d\d-\d\d'), value[:10], date_of(value))
        when 'address' then address_of(words(value))
        when 'organization_name' then organization_of(words(replace(value, '.', '')))
        when 'person_name' then array_to_string(list_sort(string_split(words(value), ' ')), ' ')
        when 'domain' then domain_of(value)
        when 'postal_code' then replace(words(regexp_replace(value, '^(\d{5})-\d{4}$', '\1')), ' ', '')
        when 'gender' then gender(lower(value))
        else words(value)
    end
from written
where name_part is null;

create table field_values as
with spelled as (
    select observed.entity_key, readings.compared_field as field, readings.text
    from observed
    inner join readings on observed.source_field = cast(readings.field as varchar) and observed.value = readings.value

    union all

    select
        observed.entity_key,
        field,
        case fields.kind
            when 'email' then own_email(lower(value))
            -- The last ten digits are the same with and without a country code.
            when 'phone' then right(digits(value), 10)
            when 'code' then replace(words(value), ' ', '')
        end as text
    from observed
    inner join fields on observed.source_field = cast(fields.field as varchar)
    where not fields.is_slow
)

-- Counting and blocking go by `bucket`, a number that equal values share. Comparing goes by the text itself.
select entity_key, field, text, hash(field, text) as bucket
from spelled
where not is_blank(text) and text not in (select word from placeholders);

create table entity_shapes as
select
    entity_key,
    count(*) as value_count,
    -- One bit for each field, which is far quicker than `count(distinct field)`.
    bit_count(bit_or(cast(1 as ubigint) << (enum_code(field) % 64))) as field_count,
    sum(bucket) as fingerprint,
    bool_or(kind in ('given_name', 'organization_name')) as has_name,
    bool_or(kinds.is_detail) as has_detail
from field_values
inner join fields using (field)
inner join kinds using (kind)
group by entity_key;

-- Two spellings of one value count once.
delete from field_values
where rowid in (
    select rowid
    from field_values
    where entity_key in (select entity_key from entity_shapes where value_count > field_count)
    qualify row_number() over (partition by entity_key, field, text) > 1
);

-- An entity with hundreds of values would be compared hundreds of times over, and would resemble everyone.
delete from field_values
where rowid in (
    select rowid
    from field_values
    where entity_key in (select entity_key from entity_shapes where value_count > $max_values)
    qualify dense_rank() over (partition by entity_key, field order by bucket) > $max_values
);

-- A customer's thousand orders would make her name and address look common. So of the entities that have just the same
-- name and details, one is counted, and the others are its copies.
create table copies as
with full_shapes as (
    select entity_key, fingerprint from entity_shapes where has_name and has_detail
),

repeated_shapes as (
    select fingerprint from full_shapes group by fingerprint having count(*) > 1
)

select
    entity_key,
    first_value(entity_key) over alike as original_key,
    lag(entity_key) over alike as previous_key
from full_shapes
inner join match_entities using (entity_key)
where fingerprint in (select fingerprint from repeated_shapes)
window alike as (partition by fingerprint order by match_entities.label)
qualify previous_key is not null;

create view counted_values as
select * from field_values anti join copies using (entity_key);

-- The entities that the exact rules have shown to go by given names that are not one name.
create view twice_named as
with given_names as (
    select entity_key, min(text) as one, max(text) as other
    from field_values
    where field = 'first_name' and entity_key in (select entity_key from match_entities where duplicates > 0)
    group by entity_key
    having one != other
)

select entity_key from given_names where given_name_level(one, other) in ('similar', 'unlike', 'different');

create table repeated_values as
select field, bucket, count(*) as exact_holders, rounded(count(*)) as holders
from counted_values
group by field, bucket
having count(*) > 1;

-- The fields that have values. One whose values repeat has shown its variety, and needs less of a guess.
create table compared_fields as
with populations as (
    select field, count(*) as population from counted_values group by field
),

repeats as (
    select field, sum(exact_holders) as repeated from repeated_values group by field
)

select
    field,
    kind,
    fields.role,
    fields.is_place,
    kinds.is_selective,
    kinds.is_detail,
    rounded(populations.population) as population,
    case
        when populations.population < 20 or kinds.is_selective then kinds.variety
        else rounded(greatest(2, kinds.variety * (1 - coalesce(repeats.repeated, 0) / populations.population)))
    end as variety
from populations
inner join fields using (field)
inner join kinds using (kind)
left join repeats using (field);

-- The words of organisations' names, each with the number of different names that have it.
create table name_words as
with names as (
    select distinct readings.text
    from readings
    inner join fields using (field)
    where fields.kind = 'organization_name'
)

select
    word,
    rounded(count(*)) as holders,
    bits(1 + (select rounded(count(*) + 100) from names) / holders) as rarity
from (select unnest(list_distinct(string_split(text, ' '))) as word from names) as words
group by word;
