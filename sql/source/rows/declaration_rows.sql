/*
creates: table scratch.unscreened_declaration_rows
asset: source_relationship_declarations
about: Relationship declarations as read, file by file.
grain: usable declaration row
*/
with keyed as (
    select
        declarations.input_key,
        declarations.event_id,
        a_records.record_key as a_record_key,
        coalesce(a_spellings.identifier_key, a_records.identifier_key) as a_identifier_key,
        declarations.entity_a_role,
        b_records.record_key as b_record_key,
        coalesce(b_spellings.identifier_key, b_records.identifier_key) as b_identifier_key,
        declarations.entity_b_role,
        declarations.relationship_type,
        coalesce(declarations.relationship_direction, 'a_to_b') as relationship_direction,
        coalesce(declarations.is_active, true) as is_active,
        declarations.is_primary,
        declarations.source,
        declarations.occurred_at
    from incoming.relationship_declarations as declarations
    left join scratch.spelling_keys as a_spellings
        on
            declarations.entity_a_type = a_spellings.entity_type
            and declarations.entity_a_identifier_type = a_spellings.identifier_type
            and declarations.entity_a_identifier = a_spellings.spelling
            and a_spellings.is_end_a
    left join scratch.spelling_keys as b_spellings
        on
            declarations.entity_b_type = b_spellings.entity_type
            and declarations.entity_b_identifier_type = b_spellings.identifier_type
            and declarations.entity_b_identifier = b_spellings.spelling
            and b_spellings.is_end_b
    left join scratch.referenced_records as a_records
        on
            declarations.input_key = a_records.input_key
            and declarations.entity_a_type = a_records.entity_type
            and declarations.entity_a_edge_id = a_records.edge_id
    left join scratch.referenced_records as b_records
        on
            declarations.input_key = b_records.input_key
            and declarations.entity_b_type = b_records.entity_type
            and declarations.entity_b_edge_id = b_records.edge_id
)

-- Keep a row that has only one usable end, because that end is still an entity.
select *
from keyed
where a_identifier_key is not null or b_identifier_key is not null
