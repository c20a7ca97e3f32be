/*
creates: table scratch.unscreened_trait_rows
asset: source_entity_traits
about: Traits as read, file by file.
grain: usable trait row
*/
select
    traits.input_key,
    traits.event_id,
    referenced_records.record_key,
    coalesce(spelling_keys.identifier_key, referenced_records.identifier_key) as identifier_key,
    traits.trait_name,
    trimmed(traits.trait_value) as trait_value,
    traits.source,
    traits.occurred_at
from incoming.entity_traits as traits
left join scratch.spelling_keys
    on
        traits.entity_type = spelling_keys.entity_type
        and traits.identifier_type = spelling_keys.identifier_type
        and traits.identifier_value = spelling_keys.spelling
        and spelling_keys.is_in_traits
left join scratch.referenced_records
    on
        traits.input_key = referenced_records.input_key
        and traits.entity_type = referenced_records.entity_type
        and traits.edge_id = referenced_records.edge_id
where
    coalesce(spelling_keys.identifier_key, referenced_records.identifier_key) is not null
    and traits.trait_name is not null
    -- A placeholder is rejected as an identifier, and must not win the `email`, `phone` or `domain` column as a trait.
    and case
        when traits.trait_name in ('email', 'phone', 'domain') and traits.trait_value is not null
            then lower(traits.trait_value) not in ($placeholders, $filler_emails)
        else true
    end
