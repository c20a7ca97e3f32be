/*
creates: view work.record_rows
asset: entity_identifiers_edges
about: The identifier rows that belong to a record.
grain: identifier row
*/
select record_key, identifier_key, input_key, event_id, source, occurred_at
from work.dated_identifiers
anti join work.broken_records using (record_key)
where record_key is not null
