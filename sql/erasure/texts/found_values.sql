/*
creates: table scratch.found_values
about: >
  The erased values in the events that stay. A distinctive value counts in any event. One that could be a coincidence,
  such as a name or a short id, counts only in an event that its owner took part in.
grain: event
*/
with shared as (
    select event_id from scratch.erased_events where not is_whole
),

contents as (
    select event_id, event_name as text from scratch.unscreened_event_rows
    union all
    select event_id, event_description from scratch.unscreened_event_rows
    union all
    select event_id, properties from scratch.unscreened_event_rows
    union all
    select event_id, concat_ws(chr(10), channel, utm_source, utm_medium, utm_campaign, click_id)
    from scratch.unscreened_touchpoint_rows
),

searched as (
    select event_id, text from contents semi join shared using (event_id)
    union
    select event_id, value from scratch.unscreened_rejection_rows semi join shared using (event_id)
    union
    select event_id, text from contents semi join scratch.telling_texts using (text)
),

fragments as (
    select event_id, false as is_in_id, unnest(string_split(text_keys(text), chr(31))) as search_key from searched
    union all
    select event_id, true, unnest(string_split(id_keys(event_id), chr(31))) from shared
),

owners as (
    select distinct erased_parts.event_id, listed_hashes.hash as owner_hash
    from scratch.erased_parts
    inner join scratch.listed_hashes using (identifier_key)
),

found as (
    select event_id, is_in_id, search_key
    from fragments
    where
        regexp_full_match(search_key, $distinctive)
        and salted(search_key) in (select hash from work.suppressions where kind = 'text')

    union

    select event_id, is_in_id, search_key
    from fragments
    inner join owners using (event_id)
    where salted(owner_hash, search_key) in (select hash from work.suppressions where kind = 'detail')
)

select event_id, bool_or(is_in_id) as is_in_id, string_agg(search_key, chr(31) order by search_key) as search_keys
from found
group by event_id
