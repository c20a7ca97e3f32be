/*
creates: view resolved_entity_identifiers
about: The resolved identifiers of all entity types.
grain: identifier
key: [entity_type, identifier_type, identifier_value]
checked_on: work.identifier_entities where in_scope(identifier_key, scope.affected)
columns:
  entity_id: varchar, The entity's lasting id.
  entity_type: varchar, The kind of entity.
  identifier_type: varchar, Such as `email` or `user_id`.
  identifier_value: varchar, The normalised value.
  first_seen_at: timestamp, When a source first named it.
  last_seen_at: timestamp, When a source last named it.
*/
select entity_id, entity_type, identifier_type, identifier_value, first_seen_at, last_seen_at
from work.identifiers_of_all_types
