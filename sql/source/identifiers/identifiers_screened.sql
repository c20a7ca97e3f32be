/*
creates: table work.identifiers
asset: source_entity_identifiers
about: Without the identifiers that only erased rows name.
grain: identifier
only_if: has_erasures
otherwise: scratch.unscreened_identifiers
key: [identifier_key]
replaces: identifier_key in (select identifier_key from scratch.spelling_keys)
purges: identifier_key in (select identifier_key from scratch.forgotten_identifiers)
columns:
  identifier_key: bigint
  entity_type: label
  identifier_type: label
  identifier_value: varchar
  strength: label
  rank: label
  is_email: boolean
  is_role_mailbox: boolean
  is_allowed: boolean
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
