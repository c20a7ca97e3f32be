/*
creates: table scratch.contested_identifiers
asset: resolved_{type}_identifiers
about: >
  The identifiers that more than one entity may use: those that are shared, those with a refused link, and those that
  link to an anchor in a type that is not resolved.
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
where in_scope(identifier_key, scope.regrouped)
