/*
creates: table scratch.listed_hashes
about: The entries of the suppression list that an identifier matches. `finding/new_hashes.sql` explains their kinds.
grain: identifier, kind and hash
*/
with standardized as (
    select
        identifier_key,
        entity_type,
        identifier_type,
        standard_form(coalesce(rules.normalizer, default_normalizer(identifier_type)), met.identifier_value) as spelling
    from ephemeral.met_identifiers as met
    left join work.identifier_rules as rules using (entity_type, identifier_type)
),

spellings as (
    select identifier_key, entity_type, identifier_type, identifier_value as spelling, false as is_variant
    from ephemeral.met_identifiers
    union all
    select identifier_key, entity_type, identifier_type, spelling, false from scratch.spelling_keys where is_respelled
    union all
    select identifier_key, entity_type, identifier_type, spelling, true from standardized where spelling is not null
),

hashed as (
    select identifier_key, is_variant, salted(types.listed_entity_type, types.listed_type, spelling) as hash
    from spellings
    inner join scratch.hashed_types as types using (entity_type, identifier_type)
),

-- A value that cannot be a coincidence, such as an email address, is theirs under whatever new type it turns up.
of_new_types as (
    select identifier_key, lower(identifier_value) as text
    from ephemeral.met_identifiers
    semi join (select * from scratch.hashed_types where is_new) as types using (entity_type, identifier_type)
)

select hashed.identifier_key, suppressions.kind, hash
from hashed
inner join work.suppressions using (hash)
where not hashed.is_variant or suppressions.kind = 'variant'

union

select of_new_types.identifier_key, 'identifier', suppressions.hash
from of_new_types
inner join work.suppressions on salted(of_new_types.text) = suppressions.hash
where suppressions.kind = 'text' and regexp_full_match(of_new_types.text, $distinctive)
