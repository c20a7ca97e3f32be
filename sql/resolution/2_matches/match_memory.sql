/*
creates: table scratch.match_memory
asset: matches
about: >
  What the last matching knew of each entity. One whose rows have changed since has no fingerprint, and so is matched
  again. In a full build, none has one.
grain: exact entity that was compared with another
only_if: has_matching
*/
with revalued as (
    select identifier_key, true as has_changed
    from previous.match_nodes
    where in_scope(entity_type, entity_key, scope.revalued)
)

select
    cast(entity_type as varchar) as entity_type,
    identifier_key,
    case when revalued.has_changed is null then fingerprint end as fingerprint,
    cluster_key,
    merged_in,
    wrong_names,
    twins,
    judgement
from previous.match_nodes
left join revalued using (identifier_key)
where in_scope(entity_type, scope.rematched_types)
