/*
creates: table scope.identifiers
about: The changed identifiers of the entity types that this run takes in.
grain: identifier
columns:
  identifier_key: bigint
*/
select identifier_key
from work.identifiers
where
    entity_type not in ($left_out_types)
    and in_scope(identifier_key, scope.changed_identifiers)
