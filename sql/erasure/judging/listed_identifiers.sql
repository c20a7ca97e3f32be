/*
creates: table scratch.listed_identifiers
about: The identifiers in the files being read that the suppression list knows.
grain: identifier
*/
with standardized as (
    select
        spelling_keys.identifier_key,
        entity_type,
        identifier_type,
        standard_form(types.normalizer, coalesce(spelling_keys.respelling, spelling_keys.spelling)) as standard_value
    from scratch.spelling_keys
    inner join scratch.identifier_types as types using (entity_type, identifier_type)
),

hashed as (
    select identifier_key, salted(entity_type, identifier_type, spelling) as hash, false as is_variant
    from scratch.spelling_keys
    union all
    select identifier_key, salted(entity_type, identifier_type, respelling) as hash, false as is_variant
    from scratch.spelling_keys
    where respelling is not null
    union all
    select identifier_key, salted(entity_type, identifier_type, standard_value) as hash, true as is_variant
    from standardized
    where standard_value is not null
)

select
    hashed.identifier_key,
    bool_or(suppressions.kind in ('identifier', 'variant')) as is_suppressed,
    bool_or(suppressions.kind = 'keyed') as is_keyed,
    bool_or(suppressions.kind = 'shared') as was_shared,
    min(case when suppressions.kind = 'released' then hash end) as released_hash
from hashed
inner join work.suppressions using (hash)
where not hashed.is_variant or suppressions.kind = 'variant'
group by hashed.identifier_key
