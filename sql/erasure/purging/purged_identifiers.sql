/*
creates: table scratch.purged_identifiers
about: The identifiers in the dictionary that are suppressed, or that only an erased entity's rows still name.
grain: identifier
*/
with waiting as (
    select identifier_key, salted(identifiers.entity_type, identifier_type, identifier_value) as hash
    from previous.identifiers
    semi join previous.pending_identifiers using (identifier_key)
),

suspects as (
    select identifier_key from scratch.listed_identifiers where is_suppressed
    union
    select identifier_key from scratch.tied_identifiers
    union
    -- A run that tied one of these to an erased entity may have left its type out.
    select identifier_key from waiting semi join work.erased_subjects using (hash)
),

mentions as (
    select identifier_key from work.identifier_rows
    union all
    select identifier_key from work.trait_rows
    union all
    select a_identifier_key from work.declaration_rows
    union all
    select b_identifier_key from work.declaration_rows
),

in_use as (
    select identifier_key from mentions semi join suspects using (identifier_key)
)

select identifiers.identifier_key, identifiers.strength, coalesce(listed.is_suppressed, false) as is_suppressed
from previous.identifiers
semi join suspects using (identifier_key)
anti join in_use using (identifier_key)
left join scratch.listed_identifiers as listed using (identifier_key)
where identifiers.entity_type not in ($left_out_types)
