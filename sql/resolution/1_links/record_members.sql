/*
creates: table scratch.record_members
asset: entity_identifiers_edges
about: The identifiers of each record. Records with the same identifiers give the same links, so only one is kept.
grain: identifier of a list that some record gives
*/
with records as (
    select
        record_key,
        list(identifier_key) as identifier_keys,
        min(occurred_at) as first_seen_at,
        max(occurred_at) as last_seen_at
    from work.record_rows
    semi join scratch.linking_buckets on bucket(record_rows.record_key) = linking_buckets.bucket
    where in_scope(record_key, scope.records)
    group by record_key
),

-- The lists are not sorted, so a set may come twice. That does no harm, and costs less than sorting.
identifier_sets as (
    select
        min(record_key) as set_key,
        identifier_keys,
        min(first_seen_at) as first_seen_at,
        max(last_seen_at) as last_seen_at
    from records
    group by identifier_keys
)

select
    set_key,
    unnest(identifier_keys) as identifier_key,
    first_seen_at,
    last_seen_at,
    case
        when len(identifier_keys) > 10000 then len(list_distinct(identifier_keys)) > 10000
        else false
    end as is_oversized
from identifier_sets
