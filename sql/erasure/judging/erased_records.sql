/*
creates: table scratch.erased_records
about: >
  The records with a row that the list names. One goes whole unless something stronger shows that it is someone
  else's: another key, or anything but a weak identifier if all it has of theirs is weak.
grain: record
*/
with members as (
    select
        mentions.record_key,
        mentions.is_implied,
        mentions.identifier_key,
        met.identifier_type,
        met.rank,
        met.strength
    from scratch.unscreened_identifier_rows as mentions
    semi join scratch.erased_mentions on mentions.record_key = erased_mentions.record_key
    inner join ephemeral.met_identifiers as met on mentions.identifier_key = met.identifier_key
),

repeated_types as (
    select record_key
    from members
    where is_implied
    group by record_key, identifier_type
    having min(identifier_key) != max(identifier_key)
),

broken as (
    select distinct record_key from repeated_types
),

records as (
    select
        record_key,
        min(members.rank) = min(case when erased.is_suppressed is not null then members.rank end) as is_anchored,
        bool_or(members.strength = 'key') as has_key,
        bool_and(members.strength = 'weak') as is_all_weak,
        bool_or(erased.is_suppressed) as has_suppressed,
        bool_or(erased.is_suppressed and members.strength != 'weak') as has_strong_suppressed,
        bool_or(erased.is_keyed) as was_keyed
    from members
    left join scratch.erased_mentions as erased using (record_key, identifier_key)
    group by record_key
)

select
    record_key,
    broken.record_key is not null as is_broken,
    broken.record_key is null and (
        is_anchored or (has_suppressed and is_all_weak) or (has_strong_suppressed and not (has_key and was_keyed))
    ) as is_whole
from records
left join broken using (record_key)
