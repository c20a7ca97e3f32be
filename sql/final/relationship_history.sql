/*
creates: view relationship_history
about: The periods in which each relationship was active. A change of role or direction starts a new one.
grain: relationship and period
key: [relationship_id, valid_from]
partitioned_by: entity_a_type
checked_on: >-
  work.declaration_rows
  where in_scope(a_identifier_key, scope.affected) or in_scope(b_identifier_key, scope.affected)
columns:
  relationship_id: varchar, As in `relationships`.
  entity_a_id: varchar, The entity at end a.
  entity_a_type: varchar, Its kind.
  entity_a_role: varchar, Its role in the period.
  entity_b_id: varchar, The entity at end b.
  entity_b_type: varchar, Its kind.
  entity_b_role: varchar, Its role in the period.
  relationship_type: varchar, Such as `advisor_client`.
  relationship_direction: varchar, One of `a_to_b`, `b_to_a` and `bidirectional`.
  source: varchar, The source that declared it when the period began.
  valid_from: timestamp, When it became active; null if that declaration is undated.
  valid_to: timestamp, When a declaration, a snapshot or a newer exclusive relationship ended it; null if none has.
  is_current: boolean, True if it is the period that is active in `relationships`.
*/
-- Each exclusive end has its own branch, so that a filter on that end's id is pushed down to the declarations.
with intervals as (
    select
        entity_a_id, entity_b_id, relationship_type, entity_a_role, entity_b_role, relationship_direction, source,
        is_active,
        moment,
        lead(moment) over (partition by entity_a_id, entity_b_id, relationship_type order by moment) as next_moment
    from work.pair_timeline
    where relationship_type not in ($exclusive_a_types, $exclusive_b_types)

    union all

    select
        owner_id, rival_id, relationship_type, entity_a_role, entity_b_role, relationship_direction, source,
        rival_id is not null,
        moment,
        next_moment
    from work.exclusive_timeline
    where exclusive = 'a'

    union all

    select
        rival_id, owner_id, relationship_type, entity_a_role, entity_b_role, relationship_direction, source,
        rival_id is not null,
        moment,
        next_moment
    from work.exclusive_timeline
    where exclusive = 'b'
),

marked as (
    select
        intervals.*,
        not coalesce(moment = lag(next_moment) over alike, false) as is_first,
        not coalesce(next_moment = lead(moment) over alike, false) as is_last
    from intervals
    where is_active
    window alike as (
        partition by entity_a_id, entity_b_id, relationship_type, entity_a_role, entity_b_role, relationship_direction
        order by moment
    )
),

periods as (
    select
        marked.*,
        case
            when is_last then next_moment
            else lead(next_moment) over (partition by entity_a_id, entity_b_id, relationship_type order by moment)
        end as valid_to
    from marked
    where is_first or is_last
)

select
    'rel_' || md5(periods.entity_a_id || '-' || periods.entity_b_id || '-' || periods.relationship_type)
        as relationship_id,
    periods.entity_a_id,
    end_a.entity_type as entity_a_type,
    periods.entity_a_role,
    periods.entity_b_id,
    end_b.entity_type as entity_b_type,
    periods.entity_b_role,
    periods.relationship_type,
    periods.relationship_direction,
    periods.source,
    nullif(periods.moment, timestamp '0001-01-01') as valid_from,
    least(periods.valid_to, declared.deleted_at) as valid_to,
    periods.valid_to is null and declared.deleted_at is null as is_current
from periods
inner join work.live_entities as end_a on periods.entity_a_id = end_a.entity_id
inner join work.live_entities as end_b on periods.entity_b_id = end_b.entity_id
left join work.declared_relationships as declared
    on
        end_a.entity_key = declared.a_key
        and end_b.entity_key = declared.b_key
        and periods.relationship_type = declared.relationship_type
        and declared.deleted_at is not null
where periods.is_first and (declared.deleted_at is null or periods.moment < declared.deleted_at)
