/*
creates: table scratch.referenced_records
about: The strongest identifier of each record that a trait or a relationship end names by `edge_id`.
grain: referenced record of the files being read
*/
with edge_references as (
    select input_key, entity_type, edge_id from incoming.entity_traits
    where edge_id is not null
    union all
    select input_key, entity_a_type, entity_a_edge_id from incoming.relationship_declarations
    where entity_a_edge_id is not null
    union all
    select input_key, entity_b_type, entity_b_edge_id from incoming.relationship_declarations
    where entity_b_edge_id is not null
)

select
    members.input_key,
    members.entity_type,
    members.edge_id,
    arg_min(
        spelling_keys.identifier_key,
        (spelling_keys.rank, coalesce(spelling_keys.respelling, spelling_keys.spelling))
    ) as identifier_key
from incoming.entity_identifiers as members
inner join scratch.spelling_keys
    on
        members.entity_type = spelling_keys.entity_type
        and members.identifier_type = spelling_keys.identifier_type
        and members.identifier_value = spelling_keys.spelling
semi join edge_references
    on
        members.input_key = edge_references.input_key
        and members.entity_type = edge_references.entity_type
        and members.edge_id = edge_references.edge_id
where members.is_guess is not true
group by all
