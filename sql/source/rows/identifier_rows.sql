/*
creates: table scratch.unscreened_identifier_rows
asset: source_entity_identifiers
about: Identifiers as read, file by file. Rows that share a `record_key` say "these are one entity".
grain: usable identifier row
*/
select
    mentions.input_key,
    -- A row with an event can be found by the event's id, so only the others keep their row number.
    case when mentions.event_id is null then mentions.file_row end as file_row,
    mentions.event_id,
    record_key(
        mentions.source,
        mentions.entity_type,
        case when mentions.is_implied then implied_edge_id(mentions.event_id, mentions.role) else mentions.edge_id end
    ) as record_key,
    coalesce(mentions.is_implied, false) as is_implied,
    spelling_keys.identifier_key,
    case when spelling_keys.is_respelled then mentions.identifier_value end as spelling,
    mentions.role,
    mentions.source,
    mentions.occurred_at,
    mentions.is_deleted,
    mentions.is_guess
from incoming.entity_identifiers as mentions
inner join scratch.spelling_keys
    on
        mentions.entity_type = spelling_keys.entity_type
        and mentions.identifier_type = spelling_keys.identifier_type
        and mentions.identifier_value = spelling_keys.spelling
