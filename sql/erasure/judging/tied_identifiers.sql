/*
creates: table scratch.tied_identifiers
about: >
  The identifiers that the list does not know, but that are on a record of an erased entity. One is theirs, with all
  its rows, unless another record links it to someone else. Only the hash of each is kept, in `erased_subjects`.
grain: identifier
*/
with erased as (
    select record_key from scratch.erased_records where is_whole
),

tied as (
    select distinct identifier_key
    from scratch.unscreened_identifier_rows
    semi join erased using (record_key)
    anti join scratch.listed_identifiers using (identifier_key)
),

other_records as (
    select record_key
    from scratch.unscreened_identifier_rows
    semi join tied using (identifier_key)
    anti join erased using (record_key)
),

members as (
    select distinct record_key, identifier_key
    from scratch.unscreened_identifier_rows
    semi join other_records using (record_key)
    anti join scratch.erased_mentions using (record_key, identifier_key)
),

records_of_others as (
    select record_key from members anti join tied using (identifier_key)
),

linked_to_others as (
    select identifier_key from members semi join records_of_others using (record_key)
),

-- What shares a record with one of those stays too.
kept_records as (
    select record_key from members semi join linked_to_others using (identifier_key)
),

kept as (
    select distinct identifier_key from members semi join kept_records using (record_key)
)

select identifier_key, kept.identifier_key is null as is_theirs
from tied
left join kept using (identifier_key)
