/*
creates: table work.declared_relationships
asset: relationships
about: >
  The current state of each relationship. Its newest declaration decides, unless a later snapshot lacks the pair, or
  only deleted records say that it is active. A pair whose ends are one entity is kept here so that `rejected_rows`
  can list it.
grain: pair and relationship type
key: [a_key, b_key, relationship_type]
references: {a_key: work.live_entities.entity_key, b_key: work.live_entities.entity_key}
replaces: in_scope(a_key, scope.affected) or in_scope(b_key, scope.affected)
columns:
  a_key: bigint
  b_key: bigint
  relationship_type: label
  entity_a_role: label
  entity_b_role: label
  relationship_direction: label
  is_active: boolean
  is_primary: boolean
  source: label
  established_at: timestamp
  last_updated_at: timestamp
  last_confirmed_at: timestamp
  deleted_at: timestamp
  input_key: integer
  path: label
*/
with declarations as not materialized (
    select * from work.oriented_declarations as oriented
),

summaries as (
    select
        a_key,
        b_key,
        relationship_type,
        min(occurred_at) as established_at,
        max(occurred_at) as last_declared_at,
        max(case when is_active then coalesce(occurred_at, timestamp '0001-01-01') end) as last_confirmed_at,
        case
            when bool_and(deleted_at is not null or not is_active or next_snapshot_at is not null) then max(deleted_at)
        end as deleted_at,
        max(struct_pack(
            occurred_at := coalesce(occurred_at, timestamp '0001-01-01'),
            precedence := precedence,
            is_active := is_active,
            entity_a_role := entity_a_role,
            entity_b_role := entity_b_role,
            relationship_direction := relationship_direction,
            is_primary := is_primary,
            source := source
        )) as newest
    from declarations
    group by a_key, b_key, relationship_type
),

lapses_by_feed as (
    select a_key, b_key, relationship_type, max(next_snapshot_at) as lapsed_at
    from declarations
    where snapshot_at is not null and $has_snapshots
    group by a_key, b_key, relationship_type, feed
    having count(next_snapshot_at) = count(*)
),

lapses as (
    select a_key, b_key, relationship_type, max(lapsed_at) as lapsed_at
    from lapses_by_feed
    group by all
)

select
    a_key,
    b_key,
    relationship_type,
    summaries.newest.entity_a_role,
    summaries.newest.entity_b_role,
    summaries.newest.relationship_direction,
    summaries.newest.is_active
    and summaries.deleted_at is null
    and not coalesce(lapses.lapsed_at > summaries.newest.occurred_at, false) as is_active,
    summaries.newest.is_primary,
    summaries.newest.source,
    summaries.established_at,
    greatest(summaries.last_declared_at, lapses.lapsed_at, nullif(summaries.deleted_at, timestamp '0001-01-01'))
        as last_updated_at,
    summaries.last_confirmed_at,
    summaries.deleted_at,
    inputs.input_key,
    inputs.path
from summaries
inner join work.inputs on summaries.newest.precedence = inputs.precedence
left join lapses using (a_key, b_key, relationship_type)
