/*
creates: table scratch.oversized_records
asset: entity_identifiers_edges
about: >
  Stops the build at a record with thousands of identifiers. That is a mistake in `edge_id`, and would merge them all.
grain: file that holds part of such a record
kind: assertion
message: >-
  one record names more than 10,000 identifiers. Rows that share an edge_id are one entity, so give each
  record its own.
*/
with oversized as (
    select min(identifier_key) as identifier_key
    from scratch.record_members
    where is_oversized
    group by set_key
)

select distinct inputs.path
from work.identifier_rows
semi join oversized using (identifier_key)
inner join work.inputs using (input_key)
