/*
creates: table scratch.identifier_types
about: How each type's values are compared and how far they are trusted. `rank` sorts from strongest to weakest.
grain: identifier type of an entity type, in the files being read
*/
with types as (
    select distinct entity_type, identifier_type from scratch.raw_identifiers
),

with_rules as (
    select
        types.entity_type,
        types.identifier_type,
        coalesce(rules.normalizer, default_normalizer(types.identifier_type)) as normalizer,
        case
            when rules.strength is not null then rules.strength
            when types.identifier_type in ('user_id', 'group_id') then 'key'
            when regexp_matches(types.identifier_type, '(phone|anonymous_id|device_id|cookie_id|session_id)$')
                then 'weak'
            else 'normal'
        end as strength
    from types
    left join work.identifier_rules as rules using (entity_type, identifier_type)
)

select
    *,
    entity_type in ($entity_types) as is_configured,
    case strength
        when 'key' then case identifier_type when 'user_id' then '11' when 'group_id' then '12' else '13' end
        -- A source's own id comes before an email, so that a record's data follows its id.
        when 'normal'
            then
                case
                    when identifier_type = 'email' then '21'
                    when identifier_type = 'domain' then '23'
                    when normalizer in ('email', 'phone', 'domain') then '22'
                    when regexp_matches(identifier_type, '(?i)id$') then '200'
                    when normalizer = 'text' then '22'
                    else '201'
                end
        else case identifier_type
            when 'phone' then '32'
            when 'anonymous_id' then '33'
            when 'device_id' then '34'
            when 'cookie_id' then '35'
            when 'session_id' then '36'
            else '37'
        end
    end || identifier_type as rank
from with_rules
