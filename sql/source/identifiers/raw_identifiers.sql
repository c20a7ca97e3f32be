/*
creates: table scratch.raw_identifiers
about: >
  Each distinct identifier in the files being read. The flags say which tables name it, so that later joins can skip
  the rest.
grain: identifier as written
*/
with mentions as (
    select entity_type, identifier_type, identifier_value, 0 as table_bit from incoming.entity_identifiers
    union all
    select entity_type, identifier_type, identifier_value, 1 from incoming.entity_traits
    union all
    select entity_a_type, entity_a_identifier_type, entity_a_identifier, 2 from incoming.relationship_declarations
    union all
    select entity_b_type, entity_b_identifier_type, entity_b_identifier, 4 from incoming.relationship_declarations
)

select
    entity_type,
    identifier_type,
    identifier_value as spelling,
    bit_or(table_bit) & 1 > 0 as is_in_traits,
    bit_or(table_bit) & 2 > 0 as is_end_a,
    bit_or(table_bit) & 4 > 0 as is_end_b
from mentions
where identifier_value is not null
group by entity_type, identifier_type, identifier_value
