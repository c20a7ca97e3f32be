/*
creates: table scope.variants
about: The variants whose link may have changed, which are those with the same standard value as a changed identifier.
grain: identifier
columns:
  identifier_key: bigint
*/
with changed_values as (
    select entity_type, identifier_type, standard_value from changes.variants
    union all
    select entity_type, identifier_type, identifier_value
    from work.identifiers
    where in_scope(identifier_key, scope.identifiers)
)

select identifier_key from changes.variants
union
select identifier_key
from work.variants
semi join changed_values using (entity_type, identifier_type, standard_value)
