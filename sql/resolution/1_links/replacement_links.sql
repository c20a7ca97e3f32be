/*
creates: table work.replacement_links
asset: entity_identifiers_edges
about: When a record's anchor is shared, the strongest identifier left takes its place.
grain: anchor and identifier
key: [anchor_key, identifier_key]
columns:
  anchor_key: bigint
  identifier_key: bigint
  first_seen_at: timestamp
  last_seen_at: timestamp
*/
with records as (
    select record_key
    from work.record_rows
    semi join scratch.shared_anchors using (identifier_key)
),

members as (
    select
        identifier_key,
        arg_min(identifier_key, (identifiers.rank, identifiers.identifier_value))
            over (partition by record_rows.record_key) as anchor_key,
        min(record_rows.occurred_at) over (partition by record_rows.record_key) as first_seen_at,
        max(record_rows.occurred_at) over (partition by record_rows.record_key) as last_seen_at
    from work.record_rows
    semi join records using (record_key)
    anti join work.shared_identifiers using (identifier_key)
    inner join work.identifiers using (identifier_key)
    where exists (select 1 from scratch.shared_anchors)
)

select anchor_key, identifier_key, min(first_seen_at) as first_seen_at, max(last_seen_at) as last_seen_at
from members
where identifier_key != anchor_key
group by all
