/*
creates: table scratch.unscreened_rejection_rows
asset: rejected_rows
about: What could not be used, file by file. The record or the identifier says whose it is, so that an erasure finds it.
grain: unusable value
*/
with mentions as (
    select
        input_key, file_row, source, event_id, entity_type, identifier_type, identifier_value,
        case when is_implied then implied_edge_id(event_id, role) else edge_id end as edge_id,
        true as is_record
    from incoming.entity_identifiers
    union all
    select input_key, file_row, source, event_id, entity_type, identifier_type, identifier_value, null, false
    from incoming.entity_traits
    union all
    select
        input_key, file_row, source, event_id, entity_a_type, entity_a_identifier_type, entity_a_identifier,
        null, false
    from incoming.relationship_declarations
    union all
    select
        input_key, file_row, source, event_id, entity_b_type, entity_b_identifier_type, entity_b_identifier,
        null, false
    from incoming.relationship_declarations
),

unusable as (
    select
        mentions.input_key,
        mentions.file_row,
        mentions.source,
        mentions.event_id,
        rejected.rejection as reason,
        mentions.entity_type,
        mentions.identifier_type as field,
        mentions.identifier_value as value,
        record_key(mentions.source, mentions.entity_type, mentions.edge_id) as record_key
    from mentions
    inner join scratch.rejected_spellings as rejected
        on
            mentions.entity_type is not distinct from rejected.entity_type
            and mentions.identifier_type is not distinct from rejected.identifier_type
            and mentions.identifier_value = rejected.spelling
    -- A mapping repeats an identifier on its row's traits and relationships. List a bad one only once.
    qualify mentions.is_record = bool_or(mentions.is_record) over (
        partition by mentions.input_key, mentions.entity_type, mentions.identifier_type, mentions.identifier_value
    )
)

select input_key, file_row, source, event_id, reason, entity_type, field, value, record_key, null as identifier_key
from unusable

union all

select
    rejections.input_key,
    rejections.file_row,
    rejections.source,
    rejections.event_id,
    rejections.reason,
    null as entity_type,
    rejections.field,
    rejections.value,
    record_key(rejections.source, rejections.entity_type, rejections.edge_id) as record_key,
    spelling_keys.identifier_key
from incoming.rejections
left join scratch.spelling_keys
    on
        rejections.entity_type = spelling_keys.entity_type
        and rejections.identifier_type = spelling_keys.identifier_type
        and rejections.identifier_value = spelling_keys.spelling
