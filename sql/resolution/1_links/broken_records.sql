/*
creates: table work.broken_records
asset: entity_identifiers_edges
about: >
  In a table with no `edge_id`, the rows of one event and role are taken to be a record. If an identifier type repeats
  in them, they are really several entities, such as a message's recipients, so they link nothing.
grain: record
key: [record_key]
replaces: in_scope(record_key, scope.records)
columns:
  record_key: uhugeint
*/
with repeated_types as (
    select mentions.record_key
    from work.identifier_rows as mentions
    inner join work.identifiers using (identifier_key)
    where
        mentions.is_implied
        and mentions.record_key is not null
        and in_scope(mentions.record_key, scope.records)
    group by mentions.record_key, identifiers.identifier_type
    having min(identifier_key) != max(identifier_key)
)

select distinct record_key
from repeated_types
