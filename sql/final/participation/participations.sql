/*
creates: view work.participations
asset: entity_participants
about: >
  The entities that took part in each event. A row counts for the entity of its record's anchor. This is a view, so
  that a merge rewrites no rows.
grain: identifier row that names an event
*/
select mentions.event_id, identifier_entities.entity_key, mentions.role, mentions.occurred_at
from work.dated_identifiers as mentions
anti join work.replaced_deliveries
    on mentions.event_id = replaced_deliveries.event_id and mentions.input_key = replaced_deliveries.input_key
left join work.record_anchors
    on mentions.identifier_key = record_anchors.identifier_key and mentions.record_key = record_anchors.record_key
left join work.event_holders
    on
        coalesce(record_anchors.anchor_key, mentions.identifier_key) = event_holders.identifier_key
        and mentions.event_id = event_holders.event_id
inner join work.identifier_entities
    on
        coalesce(event_holders.anchor_key, record_anchors.anchor_key, mentions.identifier_key)
        = identifier_entities.identifier_key
where mentions.event_id is not null
