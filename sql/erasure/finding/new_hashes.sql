/*
creates: table scratch.new_hashes
about: What an erasure adds to `suppressions.json`.
grain: kind and hash
*/
with suppressed as (
    select * from scratch.their_identifiers where not is_released
),

-- Spellings still match after the config changes how a type is normalised.
spellings as (
    select entity_type, identifier_type, identifier_value as spelling from suppressed
    union
    select suppressed.entity_type, suppressed.identifier_type, identifier_rows.spelling
    from suppressed
    inner join work.identifier_rows using (identifier_key)
    where identifier_rows.spelling is not null
),

standard_forms as not materialized (
    select
        identifier_key,
        identifiers.entity_type,
        identifiers.identifier_type,
        coalesce(variants.standard_value, identifiers.identifier_value) as standard_value
    from work.identifiers
    left join (select * from work.variants where kind = 'spelling') as variants using (identifier_key)
),

in_use_by_others as (
    select entity_type, identifier_type, standard_value
    from standard_forms
    semi join work.sightings using (identifier_key)
    anti join suppressed using (identifier_key)
),

texts as (
    select lower(trim(spelling)) as text from spellings where length(spelling) > 5
    union
    select search_key from scratch.their_values where is_distinctive
),

-- The identifiers by which they may be in an event that stays.
participants as (
    select distinct mentions.owner_key, identifiers.hash
    from scratch.their_mentions as mentions
    inner join scratch.their_identifiers as identifiers using (identifier_key)
    where
        mentions.is_theirs
        and (identifiers.strength != 'weak' or mentions.event_id in (select event_id from scratch.their_company))
)

-- An identifier that was theirs alone.
select 'identifier' as kind, salted(entity_type, identifier_type, spelling) as hash from spellings
union
-- The same, if they had a key: a later record with another key is then someone else's.
select 'keyed' as kind, salted(entity_type, identifier_type, spelling) as hash from spellings
where exists (select 1 from suppressed where strength = 'key')
union
-- Its standard form, so that a new variant of it stays out too, unless someone else has one already.
select 'variant' as kind, salted(entity_type, identifier_type, standard_value) as hash
from standard_forms
semi join suppressed using (identifier_key)
anti join in_use_by_others using (entity_type, identifier_type, standard_value)
union
-- The same as bare text, to be found in rejections and in others' events and traits.
select 'text' as kind, salted(text) as hash from texts
union
-- A value that could be a coincidence, such as a name, and so counts only in an event that they took part in.
select 'detail' as kind, salted(participants.hash, details.search_key) as hash
from participants
inner join scratch.their_values as details
    on participants.owner_key = coalesce(details.owner_key, participants.owner_key)
where not details.is_distinctive
union
-- An identifier that others use too, and each row of it that was theirs.
select 'released' as kind, hash from scratch.their_identifiers where is_released
union
select 'row' as kind, salted(identifiers.hash, mentions.detail) as hash
from scratch.their_mentions as mentions
inner join scratch.their_identifiers as identifiers using (identifier_key)
where identifiers.is_released and mentions.is_theirs and mentions.detail is not null
union
-- An identifier that too many people had for it to merge them.
select 'shared' as kind, hash from scratch.their_identifiers semi join work.shared_identifiers using (identifier_key)
where is_released
union
select 'id' as kind, salted(entity_id) as hash from scratch.their_ids
