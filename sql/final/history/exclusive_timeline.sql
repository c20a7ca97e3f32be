/*
creates: view work.exclusive_timeline
asset: relationship_history
about: >
  For exclusive types, the one relationship that an owner has from each moment to the next, if any. It is chosen as in
  `replaced_relationships`.
grain: owner, relationship type and moment
*/
with with_owners as (
    select *, 'a' as exclusive, entity_a_id as owner_id, entity_b_id as rival_id
    from work.pair_timeline
    where $has_exclusive_a and relationship_type in ($exclusive_a_types)

    union all

    select *, 'b' as exclusive, entity_b_id as owner_id, entity_a_id as rival_id
    from work.pair_timeline
    where $has_exclusive_b and relationship_type in ($exclusive_b_types)
),

numbered as (
    select
        with_owners.*,
        dense_rank() over so_far as step,
        max(last_confirmed_at) over so_far as latest_confirmation
    from with_owners
    window so_far as (partition by exclusive, owner_id, relationship_type order by moment)
),

-- A relationship is in force until it changes or the owner has a newer one. Two overlap only if their times tie.
claims as (
    select
        numbered.*,
        is_active and last_confirmed_at = latest_confirmation as is_in_force,
        least(
            lead(step) over (partition by exclusive, owner_id, relationship_type, rival_id order by step) - 1,
            max(step) over (partition by exclusive, owner_id, relationship_type, latest_confirmation)
        ) as last_step
    from numbered
),

by_step as (
    select
        claims.*,
        unnest(generate_series(step, case when is_in_force then last_step else step end)) as covered_step
    from claims
),

holders as (
    select
        by_step.exclusive,
        by_step.owner_id,
        by_step.relationship_type,
        max(by_step.moment) as moment,
        max(struct_pack(
            precedence := by_step.precedence,
            natural_id := coalesce(rivals.natural_id, rivals.entity_id),
            rival_id := by_step.rival_id,
            entity_a_role := by_step.entity_a_role,
            entity_b_role := by_step.entity_b_role,
            relationship_direction := by_step.relationship_direction,
            source := by_step.source
        )) filter (where by_step.is_in_force) as holder
    from by_step
    inner join work.live_entities as rivals on by_step.rival_id = rivals.entity_id
    group by by_step.exclusive, by_step.owner_id, by_step.relationship_type, by_step.covered_step
)

select
    exclusive,
    owner_id,
    holders.holder.rival_id,
    relationship_type,
    holders.holder.entity_a_role,
    holders.holder.entity_b_role,
    holders.holder.relationship_direction,
    holders.holder.source,
    moment,
    lead(moment) over (partition by exclusive, owner_id, relationship_type order by moment) as next_moment
from holders
