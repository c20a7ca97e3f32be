/*
creates: table work.match_entities
asset: matches
about: >
  The strongest identifier of each entity that matching compares. A match is recorded between two of these, and `label`
  puts the entities in an order that does not depend on when their rows were read.
grain: exact entity with a value to compare
only_if: has_matching
replaces: in_scope(entity_key, scope.regrouped)
columns:
  entity_key: bigint
  entity_type: label
  identifier_key: bigint
  label: varchar
  duplicates: integer
*/
with members as (
    select
        exact_entities.entity_key,
        identifiers.entity_type,
        identifier_key,
        identifiers.rank || chr(1) || identifiers.identifier_value as label,
        case when identifiers.strength != 'weak' and not identifiers.is_email then identifier_type end as id_type
    from work.exact_entities
    semi join work.match_values using (entity_key)
    inner join work.identifiers using (identifier_key)
    where in_scope(entity_key, scope.regrouped)
)

select
    entity_key,
    entity_type,
    arg_min(identifier_key, label) as identifier_key,
    min(label) as label,
    -- A second id of one type is a duplicate that the exact rules have found.
    cast(count(id_type) - count(distinct id_type) as integer) as duplicates
from members
group by entity_key, entity_type
