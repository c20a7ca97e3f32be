/*
creates: table scratch.their_company
about: >
  Who else took part in the events of the entity to be erased, and whether that keeps the event, by the rule of
  `judging/erased_events.sql`.
grain: event and other entity
*/
with events as (
    select distinct mentions.event_id, identifiers.entity_type
    from scratch.their_mentions as mentions
    inner join scratch.their_identifiers as identifiers using (identifier_key)
    where mentions.is_theirs
)

select distinct event_id, entity_key, others.entity_type in (events.entity_type, 'person') as keeps_event
from work.participations
inner join events using (event_id)
inner join work.live_entities as others using (entity_key)
anti join scratch.their_ids using (entity_id)
