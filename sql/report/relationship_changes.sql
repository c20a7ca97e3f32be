/*
creates: table scratch.relationship_changes
about: >
  The active relationships that this run adds or ends. A relationship is known by the ids at its ends, so one that
  moves to the survivor of a merge ends and begins. The keys of one that ends are those from before the run.
grain: pair and relationship type
kind: report
*/
with current_ids as (
    select entity_key, entity_id from work.live_entities where in_scope(entity_key, scope.affected)
),

-- Few ids change their key, so pairs are compared by key. No entity has the key 0.
moves as (
    select former_ids.entity_key as former_key, coalesce(current_ids.entity_key, 0) as entity_key
    from scratch.former_ids
    left join current_ids on former_ids.entity_id = current_ids.entity_id
    where former_ids.entity_key is distinct from current_ids.entity_key
),

former as (
    select
        pairs.a_key as former_a_key,
        pairs.b_key as former_b_key,
        coalesce(a_moves.entity_key, pairs.a_key) as a_key,
        coalesce(b_moves.entity_key, pairs.b_key) as b_key,
        pairs.relationship_type
    from scratch.former_relationships as pairs
    left join moves as a_moves on pairs.a_key = a_moves.former_key
    left join moves as b_moves on pairs.b_key = b_moves.former_key
),

active as (
    select a_key, b_key, cast(relationship_type as varchar) as relationship_type
    from work.declared_relationships
    anti join work.replaced_relationships using (a_key, b_key, relationship_type)
    where
        is_active
        and a_key != b_key
        and (
            in_scope(a_key, scope.affected)
            or in_scope(b_key, scope.affected)
            or relationship_type in ($exclusive_a_types)
            or relationship_type in ($exclusive_b_types)
        )
)

select
    coalesce(active.relationship_type, former.relationship_type) as relationship_type,
    former.a_key is null as has_begun,
    coalesce(active.a_key, former.former_a_key) as a_key,
    coalesce(active.b_key, former.former_b_key) as b_key
from active
full outer join former
    on
        active.a_key = former.a_key
        and active.b_key = former.b_key
        and active.relationship_type = former.relationship_type
where active.a_key is null or former.a_key is null
