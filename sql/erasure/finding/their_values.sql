/*
creates: table scratch.their_values
about: >
  What to look for in the text that stays: the identifiers and ids of the entity to be erased, its names, and the traits
  that point to it, such as an address. What someone else in its events also goes by is left out.
grain: entity and search key
*/
with owners as (
    select distinct identifier_key, owner_key from scratch.their_mentions where is_theirs
),

spellings as (
    select identifier_key, identifier_value as spelling from scratch.their_identifiers
    union
    select identifier_key, spelling from work.identifier_rows semi join scratch.their_identifiers using (identifier_key)
),

identifier_keys as (
    select owners.owner_key, identifiers.is_released, unnest(string_split(search_keys(spelling), chr(31))) as search_key
    from spellings
    inner join scratch.their_identifiers as identifiers using (identifier_key)
    left join owners using (identifier_key)
),

company as (
    select identifier_key from work.identifier_entities semi join scratch.their_company using (entity_key)
),

traits as (
    select distinct owner_key, trait_name, trait_value, entity_type = 'person' as has_words
    from scratch.their_mentions
    inner join scratch.their_identifiers using (identifier_key)
    where is_theirs
    union
    select null, trait_name, trait_value, true from work.trait_rows semi join company using (identifier_key)
),

full_names as (
    select
        owner_key,
        'name' as trait_name,
        given.trait_value || ' ' || family.trait_value as trait_value,
        given.has_words
    from traits as given
    inner join traits as family using (owner_key)
    where given.trait_name = 'first_name' and family.trait_name = 'last_name'
),

telling_traits as (
    select
        owner_key,
        trait_name in ('name', 'full_name') and contains(trait_value, ' ') as is_full_name,
        case
            when not (is_name_trait(trait_name) and has_words) or contains(trait_value, ' ')
                then search_keys(trait_value)
        end as whole,
        case when is_name_trait(trait_name) and has_words then name_keys(trait_value) end as words
    from (select * from traits union select * from full_names) as named
    where
        is_name_trait(trait_name)
        or (regexp_matches(trait_name, 'address|street|birth|^dob$|email|phone') and length(trait_value) > 6)
),

trait_keys as (
    select owner_key, is_full_name, unnest(string_split(whole, chr(31))) as search_key from telling_traits
    union
    select owner_key, false, unnest(string_split(words, chr(31))) from telling_traits
),

others_keys as (
    select search_key from trait_keys where owner_key is null
    union
    select search_key from identifier_keys where is_released
),

theirs as (
    select owner_key, search_key, 'identifier' as kind from identifier_keys where not is_released
    union
    select null, lower(entity_id), 'id' from scratch.their_ids
    union
    select owner_key, search_key, case when is_full_name then 'name' else 'trait' end
    from trait_keys
    anti join others_keys using (search_key)
)

select *, kind in ('identifier', 'id') and regexp_full_match(search_key, $distinctive) as is_distinctive
from theirs
where search_key != ''
