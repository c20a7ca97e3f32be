/*
creates: view entity_identifiers_to_entity_id
about: Maps every identifier to its entity. Join your own tables through this, never through a trait.
grain: identifier
key: [entity_type, identifier_type, identifier_value]
checked_on: work.identifier_entities where in_scope(identifier_key, scope.affected)
columns:
  entity_type: varchar, The kind of entity.
  identifier_type: varchar, Such as `email` or `user_id`.
  identifier_value: varchar, The normalised value.
  entity_id: varchar, The entity's lasting id.
  first_seen_at: timestamp, When a source first named it.
  last_seen_at: timestamp, When a source last named it.
*/
select entity_type, identifier_type, identifier_value, entity_id, first_seen_at, last_seen_at
from resolved_entity_identifiers
