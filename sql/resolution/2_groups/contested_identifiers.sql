/*
creates: table scratch.contested_identifiers
asset: resolved_{type}_identifiers
about: Identifiers that may lie in another entity than the anchor of a record that names them.
grain: identifier
*/
with contested as (
    select identifier_key from work.shared_identifiers
    union
    select identifier_key from work.refused_links
    union
    select identifier_key
    from work.record_links
    inner join work.identifiers using (identifier_key)
    where identifiers.entity_type in ($unresolved_types)
)

select identifier_key
from contested
where in_scope(identifier_key, scope.affected)
