/*
creates: table scratch.erased_references
about: The traits and relationship ends of erased entities. `detail` is as in `finding/their_mentions.sql`.
grain: identifier, record and detail
*/
with cited as not materialized (
    select identifier_key, record_key, event_id, concat(event_id, ' ', trait_name, ' ', trait_value) as detail
    from scratch.unscreened_trait_rows
    union all
    select a_identifier_key, a_record_key, event_id, concat(event_id, ' a ', relationship_type) as detail
    from scratch.unscreened_declaration_rows
    union all
    select b_identifier_key, b_record_key, event_id, concat(event_id, ' b ', relationship_type) as detail
    from scratch.unscreened_declaration_rows
),

-- A row that names an identifier and an event is about whoever used that identifier in that event.
erased_uses as (
    select identifier_key, event_id
    from scratch.judged_identifier_rows as mentions
    where mentions.event_id in (select event_id from scratch.judged_identifier_rows where is_erased)
    group by identifier_key, event_id
    having bool_and(is_erased)
),

released as (
    select cited.*, salted(listed.released_hash, cited.detail) as hash
    from cited
    inner join scratch.listed_identifiers as listed using (identifier_key)
)

select identifier_key, record_key, event_id, detail
from cited
where identifier_key in (select identifier_key from scratch.listed_identifiers where is_suppressed)

union

select identifier_key, record_key, event_id, detail
from cited
where record_key in (select record_key from scratch.erased_records where is_whole)

union

select identifier_key, record_key, event_id, detail
from cited
semi join erased_uses using (identifier_key, event_id)
where record_key is null

union

select identifier_key, record_key, event_id, detail
from released
where
    hash in (select hash from work.suppressions where kind = 'row')
    and (record_key is null or record_key in (select record_key from scratch.erased_records where is_whole))
