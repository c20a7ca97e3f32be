/*
creates: view work.exclusive_timeline
asset: relationship_history
about: >
  For exclusive types, the one relationship that an owner has from each moment to the next, if any. It is chosen as in
  `replaced_relationships`.
grain: owner, relationship type and moment
*/
with sided as (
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
        sided.*,
        dense_rank() over so_far as step,
        max(last_confirmed_at) over so_far as era
    from sided
    window so_far as (partition by exclusive, owner_id, relationship_type order by moment)
),

-- A claim stands until its own pair changes or anyone is confirmed later, so claims overlap only on a tie.
claims as (
    select
        numbered.*,
        is_active and last_confirmed_at = era as is_standing,
        least(
            lead(step) over (partition by exclusive, owner_id, relationship_type, rival_id order by step) - 1,
            max(step) over (partition by exclusive, owner_id, relationship_type, era)
        ) as last_step
    from numbered
),

spread as (
    select
        claims.*,
        unnest(generate_series(step, case when is_standing then last_step else step end)) as covered_step
    from claims
),

holders as (
    select
        spread.exclusive,
        spread.owner_id,
        spread.relationship_type,
        max(spread.moment) as moment,
        max(struct_pack(
            precedence := spread.precedence,
            natural_id := coalesce(rivals.natural_id, rivals.entity_id),
            rival_id := spread.rival_id,
            entity_a_role := spread.entity_a_role,
            entity_b_role := spread.entity_b_role,
            relationship_direction := spread.relationship_direction,
            source := spread.source
        )) filter (where spread.is_standing) as holder
    from spread
    inner join work.live_entities as rivals on spread.rival_id = rivals.entity_id
    group by spread.exclusive, spread.owner_id, spread.relationship_type, spread.covered_step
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
