/*
creates: table scratch.revisited_identifiers
about: The listed identifiers, and any other that a stored record ties to an erased one.
grain: identifier
*/
with suppressed as (
    select identifier_key from scratch.listed_identifiers where is_suppressed
),

records as (
    select record_key from previous.identifier_rows semi join suppressed using (identifier_key)
)

select identifier_key from scratch.listed_identifiers
union
select identifier_key from previous.identifier_rows semi join records using (record_key)
