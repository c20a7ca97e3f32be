/*
creates: table scratch.screened_identifiers
about: Without the identifiers that only erased rows name.
grain: identifier
*/
with kept as (
    select identifier_key from scratch.known_identifiers
    union all
    select identifier_key from work.identifier_rows where in_scope(input_key, scope.inputs)
    union all
    select identifier_key from work.trait_rows where in_scope(input_key, scope.inputs)
    union all
    select a_identifier_key from work.declaration_rows where in_scope(input_key, scope.inputs)
    union all
    select b_identifier_key from work.declaration_rows where in_scope(input_key, scope.inputs)
)

select *
from scratch.unscreened_identifiers
semi join kept using (identifier_key)
