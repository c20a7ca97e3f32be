/*
creates: table scratch.spellings
about: >
  Normalises each distinct value and decides whether to reject it, once however many rows carry it. `respelling` is
  the normalised value, where that differs from the spelling.
grain: identifier as written in the files being read
*/
with numbered as (
    select row_key() as spelling_key, * from scratch.raw_identifiers
),

with_normalizers as (
    select
        numbered.*,
        cleaned(numbered.spelling) as cleaned_value,
        identifier_types.normalizer,
        identifier_types.is_configured
    from numbered
    left join scratch.identifier_types using (entity_type, identifier_type)
),

normalized as (
    select
        *,
        normalize(normalizer, cleaned_value) as identifier_value
    from with_normalizers
),

cleaned_lists as (
    select
        entity_type,
        identifier_type,
        coalesce(normalizer, default_normalizer(identifier_type)) as normalizer,
        cleaned(listed_value) as cleaned_value,
        is_allowed
    from work.listed_values
),

listed_values as (
    select
        entity_type,
        identifier_type,
        coalesce(normalize(normalizer, cleaned_value), cleaned_value) as compared_value,
        bool_or(is_allowed) as is_allowed
    from cleaned_lists
    group by all
)

select
    normalized.spelling_key,
    normalized.entity_type,
    normalized.identifier_type,
    normalized.spelling,
    nullif(coalesce(normalized.identifier_value, normalized.cleaned_value), normalized.spelling) as respelling,
    normalized.is_in_traits,
    normalized.is_end_a,
    normalized.is_end_b,
    coalesce(listed_values.is_allowed, false) as is_allowed,
    case
        when normalized.cleaned_value = '' then 'absent'
        when normalized.entity_type is null or normalized.identifier_type is null then 'missing type'
        when not normalized.is_configured then 'unconfigured entity type'
        when listed_values.is_allowed then null
        when not listed_values.is_allowed then 'blocked value'
        when
            (strlen(normalized.cleaned_value) < 20 or strlen(normalized.cleaned_value) in (32, 40, 64))
            and lower(unquoted(normalized.cleaned_value)) in ($placeholders)
            or unicode(normalized.cleaned_value) < 49 and regexp_matches(normalized.cleaned_value, '^["''0 -]+$')
            then 'placeholder'
        -- A spreadsheet shows a long number as 1.2E+15, and saves what it shows.
        when
            contains(normalized.cleaned_value, '+')
            and regexp_matches(normalized.cleaned_value, '^\d([.,]\d+)?[Ee]\+\d+$')
            then 'rounded by a spreadsheet'
        when strlen(normalized.cleaned_value) > 2000 then 'identifier too long'
        when normalized.identifier_value is null then 'not a valid ' || normalized.normalizer
        when
            normalized.normalizer = 'email' and normalized.identifier_value in ($filler_emails)
            or normalized.normalizer = 'phone' and regexp_matches(normalized.identifier_value, $filler_phone)
            then 'placeholder'
        when normalized.normalizer = 'domain'
            then case when is_public_domain(normalized.cleaned_value) then 'public domain' end
    end as rejection
from normalized
left join listed_values
    on
        normalized.entity_type = listed_values.entity_type
        and normalized.identifier_type = listed_values.identifier_type
        and coalesce(normalized.identifier_value, normalized.cleaned_value) = listed_values.compared_value
