/*
creates: table work.pending_identifiers
about: Changed identifiers of the entity types that this run leaves out. They wait for the next run of their type.
grain: identifier
key: [identifier_key]
replaces: all
columns:
  identifier_key: bigint
  entity_type: label
*/
select identifier_key, entity_type
from work.identifiers
where
    entity_type in ($left_out_types)
    and in_scope(identifier_key, scope.changed_identifiers)
