/*
creates: table scratch.spelling_keys
about: Gives each usable value the integer key of its identifier, so that no later model compares strings.
grain: usable identifier as written
*/
with usable as not materialized (
    select *, coalesce(respelling, spelling) as identifier_value
    from scratch.spellings
    where rejection is null
),

respelled as (
    select entity_type, identifier_type, identifier_value from usable where respelling is not null
),

-- Only a value that normalising changed can have a second spelling, and those are usually few.
duplicates as (
    select entity_type, identifier_type, identifier_value, min(spelling_key) as spelling_key
    from usable
    semi join respelled using (entity_type, identifier_type, identifier_value)
    group by all
    having count(*) > 1
),

keyed as (
    select
        usable.*,
        coalesce(
            known.identifier_key,
            (select coalesce(max(identifier_key), 0) from previous.identifiers)
            + coalesce(duplicates.spelling_key, usable.spelling_key)
        ) as identifier_key,
        coalesce(duplicates.spelling_key = usable.spelling_key, true) as is_first_spelling,
        types.strength,
        types.rank,
        types.normalizer = 'email' as is_email,
        case
            when types.normalizer = 'email' and not usable.is_allowed
                then regexp_matches(usable.identifier_value, $role_mailbox)
            else false
        end as is_role_mailbox
    from usable
    inner join scratch.identifier_types as types using (entity_type, identifier_type)
    left join duplicates using (entity_type, identifier_type, identifier_value)
    left join previous.identifiers as known using (entity_type, identifier_type, identifier_value)
)

select
    entity_type,
    identifier_type,
    spelling,
    identifier_key,
    respelling,
    respelling is not null as is_respelled,
    case when is_role_mailbox then 'weak' else strength end as strength,
    case when is_role_mailbox then '31' || identifier_type else rank end as rank,
    is_email,
    is_role_mailbox,
    is_allowed,
    is_first_spelling,
    is_in_traits,
    is_end_a,
    is_end_b
from keyed
