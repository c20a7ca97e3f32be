/*
creates: view entity_participants
about: Who took part in each event.
grain: event, entity and role
key: [event_id, entity_id, role]
layer: resolution
checked_on: work.identifier_rows where in_scope(identifier_key, scope.affected)
columns:
  event_id: varchar, The event.
  entity_id: varchar, The entity's lasting id.
  entity_type: varchar, The kind of entity.
  role: varchar, Its part in the event, such as `sender`.
  occurred_at: timestamp, When, in UTC.
*/
select
    participations.event_id,
    live_entities.entity_id,
    live_entities.entity_type,
    participations.role,
    max(participations.occurred_at) as occurred_at
from work.participations
inner join work.live_entities using (entity_key)
group by all
