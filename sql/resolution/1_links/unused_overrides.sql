/*
creates: view work.unused_overrides
asset: rejected_rows
about: The identifiers that `overrides.csv` names and no source has, so that their overrides do nothing.
grain: end of an override
*/
with ends as (
    select action, entity_type, identifier_type_a as identifier_type, identifier_value_a as identifier_value
    from work.overrides
    union all
    select action, entity_type, identifier_type_b, identifier_value_b
    from work.overrides
),

present as (
    select entity_type, identifier_type, identifier_value
    from work.identifiers
    semi join ends using (entity_type, identifier_type, identifier_value)
    semi join work.sightings using (identifier_key)
)

select action, entity_type, identifier_type, identifier_value
from ends
anti join present using (entity_type, identifier_type, identifier_value)
