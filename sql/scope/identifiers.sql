/*
creates: table scope.identifiers
about: The changed identifiers of the entity types that this run takes in.
grain: identifier
*/
select identifier_key, entity_type
from work.identifiers
where
    entity_type not in ($left_out_types)
    and in_scope(identifier_key, scope.changed_identifiers)
