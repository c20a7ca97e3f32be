/*
creates: table scratch.judged_identifier_rows
about: Each identifier row, and whether it is an erased entity's.
grain: identifier row of the files being read
*/
select
    mentions.*,
    coalesce(records.is_broken, false) as is_broken,
    coalesce(
        records.is_whole
        or erased.is_suppressed
        or tied.is_theirs
        or (erased.identifier_key is not null and (mentions.record_key is null or records.is_broken)),
        false
    ) as is_erased
from scratch.unscreened_identifier_rows as mentions
left join scratch.erased_records as records on mentions.record_key = records.record_key
left join scratch.tied_identifiers as tied on mentions.identifier_key = tied.identifier_key
left join scratch.erased_mentions as erased
    on
        mentions.identifier_key = erased.identifier_key
        and mentions.record_key is not distinct from erased.record_key
        and mentions.event_id is not distinct from erased.event_id
