/*
creates: table scratch.former_relationships
about: >
  The relationships that were active before this run. One of an exclusive type can be ended by another pair's, so those
  are all listed.
grain: pair and relationship type that the run can reach
*/
select a_key, b_key, cast(relationship_type as varchar) as relationship_type
from previous.declared_relationships
anti join previous.replaced_relationships using (a_key, b_key, relationship_type)
where
    is_active
    and a_key != b_key
    and (
        in_scope(a_key, scope.affected)
        or in_scope(b_key, scope.affected)
        or relationship_type in ($exclusive_a_types)
        or relationship_type in ($exclusive_b_types)
    )
