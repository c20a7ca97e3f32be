/*
creates: table scratch.referenced_records
about: The key and the strongest identifier of each record that a trait or a relationship end may name by `edge_id`.
grain: record of a file being read that has such rows
*/
with with_references as (
    select distinct input_key from incoming.entity_traits
    where edge_id is not null
    union all
    select distinct input_key from incoming.relationship_declarations
    where entity_a_edge_id is not null or entity_b_edge_id is not null
)

select
    members.input_key,
    members.entity_type,
    members.edge_id,
    record_key(min(members.source), members.entity_type, members.edge_id) as record_key,
    -- Sorts as the pair (rank, value) does, and faster.
    arg_min(
        spelling_keys.identifier_key,
        spelling_keys.rank || chr(1) || coalesce(spelling_keys.respelling, spelling_keys.spelling)
    ) as identifier_key
from incoming.entity_identifiers as members
semi join with_references on members.input_key = with_references.input_key
inner join scratch.spelling_keys
    on
        members.entity_type = spelling_keys.entity_type
        and members.identifier_type = spelling_keys.identifier_type
        and members.identifier_value = spelling_keys.spelling
where members.edge_id is not null and members.is_guess is not true
group by members.input_key, members.entity_type, members.edge_id
