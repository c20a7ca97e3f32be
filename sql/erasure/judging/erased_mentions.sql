/*
creates: table scratch.erased_mentions
about: The identifier rows that the list names. `detail` is as in `finding/their_mentions.sql`.
grain: identifier, record and event
*/
with listed as (
    select
        identifier_key,
        mentions.record_key,
        mentions.event_id,
        listed_identifiers.is_suppressed,
        listed_identifiers.is_keyed,
        listed_identifiers.released_hash,
        coalesce(mentions.event_id, hex(mentions.record_key)) as detail
    from scratch.unscreened_identifier_rows as mentions
    inner join scratch.listed_identifiers using (identifier_key)
),

-- An earlier erasure may have masked the event's id by the time that the row was listed.
hashed as (
    select *, salted(released_hash, detail) as hash from listed
    union all
    select *, salted(released_hash, masked_id(event_id, salted(event_id))) from listed where event_id is not null
),

claimed as (
    select hash from work.suppressions where kind = 'row'
)

select distinct identifier_key, record_key, event_id, is_suppressed, is_keyed
from hashed
left join claimed using (hash)
where is_suppressed or claimed.hash is not null
