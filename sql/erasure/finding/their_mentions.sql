/*
creates: table scratch.their_mentions
about: >
  Every mention of an identifier that the entity to be erased holds or has used, and whether the mention is its own.
  `detail` tells a row from the identifier's other rows. `owner_key` is the entity, since several may be erased at once.
grain: mention of an identifier
*/
with held as (
    select identifier_key, entity_key
    from work.identifier_entities
    inner join work.live_entities using (entity_key)
    semi join scratch.chosen using (entity_id)
),

used as (
    select identifier_key from held
    union
    select identifier_key from work.record_anchors where anchor_key in (select identifier_key from held)
    union
    select identifier_key from work.event_holders where anchor_key in (select identifier_key from held)
),

mentions as (
    select
        identifier_key,
        input_key,
        record_key,
        event_id,
        true as is_participant,
        coalesce(event_id, hex(record_key)) as detail,
        null as trait_name,
        null as trait_value,
        null as trait_at
    from work.identifier_rows
    union all
    select
        identifier_key,
        input_key,
        record_key,
        event_id,
        false as is_participant,
        concat(event_id, ' ', trait_name, ' ', trait_value) as detail,
        trait_name,
        trait_value,
        case when event_id is null then occurred_at end
    from work.trait_rows
    union all
    select
        a_identifier_key,
        input_key,
        a_record_key,
        event_id,
        false as is_participant,
        concat(event_id, ' a ', relationship_type) as detail,
        null,
        null,
        null
    from work.declaration_rows
    union all
    select
        b_identifier_key,
        input_key,
        b_record_key,
        event_id,
        false as is_participant,
        concat(event_id, ' b ', relationship_type) as detail,
        null,
        null,
        null
    from work.declaration_rows
)

select
    mentions.identifier_key,
    mentions.input_key,
    mentions.event_id,
    mentions.is_participant,
    mentions.detail,
    mentions.trait_name,
    mentions.trait_value,
    held.entity_key as owner_key,
    held.entity_key is not null as is_theirs
from mentions
semi join used on mentions.identifier_key = used.identifier_key
left join work.record_anchors
    on mentions.identifier_key = record_anchors.identifier_key and mentions.record_key = record_anchors.record_key
left join work.event_anchors
    on
        mentions.identifier_key = event_anchors.identifier_key
        and case when mentions.record_key is null and not mentions.is_participant then mentions.event_id end
        = event_anchors.event_id
left join work.event_holders
    on
        coalesce(record_anchors.anchor_key, event_anchors.anchor_key, mentions.identifier_key)
        = event_holders.identifier_key
        and mentions.event_id is not distinct from event_holders.event_id
        and mentions.trait_at is not distinct from event_holders.trait_at
left join held
    on
        coalesce(event_holders.anchor_key, record_anchors.anchor_key, event_anchors.anchor_key, mentions.identifier_key)
        = held.identifier_key
