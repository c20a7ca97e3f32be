/*
creates: view resolved_{type}_identifiers
about: The identifiers of every {type}, each with the lasting id of its entity.
grain: identifier
key: [identifier_type, identifier_value]
checked_on: work.identifier_entities where in_scope(identifier_key, scope.affected)
columns:
  entity_id: varchar, The entity's lasting id.
  entity_type: varchar, Always `{type}`.
  identifier_type: varchar, Such as `email` or `user_id`.
  identifier_value: varchar, The normalised value.
  first_seen_at: timestamp, When a source first named it.
  last_seen_at: timestamp, When a source last named it.
*/
select
    live_entities.entity_id,
    identifiers.entity_type,
    identifiers.identifier_type,
    identifiers.identifier_value,
    identifier_entities.first_seen_at,
    identifier_entities.last_seen_at
from work.identifier_entities
inner join work.identifiers using (identifier_key)
inner join work.live_entities using (entity_key)
where identifiers.entity_type = '{type}'
