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
*/
select
    exact_entities.entity_key,
    identifiers.entity_type,
    arg_min(identifier_key, identifiers.rank || chr(1) || identifiers.identifier_value) as identifier_key,
    min(identifiers.rank || chr(1) || identifiers.identifier_value) as label
from work.exact_entities
semi join work.match_values using (entity_key)
inner join work.identifiers using (identifier_key)
where in_scope(exact_entities.entity_key, scope.regrouped)
group by exact_entities.entity_key, identifiers.entity_type
