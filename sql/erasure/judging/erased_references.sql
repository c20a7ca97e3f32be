/*
creates: table scratch.erased_references
about: The traits and relationship ends of erased entities. `said` tells apart the rows of one identifier and event.
grain: identifier, record, event and what is said
*/
with cited as not materialized (
    select identifier_key, record_key, event_id, concat(' ', trait_name, ' ', trait_value) as said
    from scratch.unscreened_trait_rows
    union all
    select a_identifier_key, a_record_key, event_id, concat(' a ', relationship_type)
    from scratch.unscreened_declaration_rows
    union all
    select b_identifier_key, b_record_key, event_id, concat(' b ', relationship_type)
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

erased_identifiers as (
    select identifier_key from scratch.listed_identifiers where is_suppressed
    union all
    select identifier_key from scratch.tied_identifiers where is_theirs
),

released as (
    select cited.*, listed.released_hash
    from cited
    inner join scratch.listed_identifiers as listed using (identifier_key)
    where cited.record_key is null and listed.released_hash is not null
),

-- As in `erased_mentions.sql`.
hashed as (
    select *, salted(released_hash, concat(event_id, said)) as hash from released
    union all
    select *, salted(released_hash, concat(masked_id(event_id, salted(event_id)), said))
    from released
    where event_id is not null
)

select identifier_key, record_key, event_id, said from cited semi join erased_identifiers using (identifier_key)
union
select identifier_key, record_key, event_id, said
from cited
where record_key in (select record_key from scratch.erased_records where is_whole)
union
select identifier_key, record_key, event_id, said
from cited
semi join erased_uses using (identifier_key, event_id)
where record_key is null
union
select identifier_key, record_key, event_id, said
from hashed
where hash in (select hash from work.suppressions where kind = 'row')
