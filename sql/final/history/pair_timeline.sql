/*
creates: view work.pair_timeline
asset: relationship_history
about: >
  The state of a relationship at each moment when a declaration starts or ends, by the rules of
  `declared_relationships`.
grain: pair, relationship type and moment
*/
with streams as (
    select distinct entity_a_id, entity_b_id, relationship_type, stream from work.declaration_spans
),

moments as (
    select
        spans.entity_a_id,
        spans.entity_b_id,
        spans.relationship_type,
        streams.stream,
        case when sides.is_start then spans.starts_at else spans.ends_at end as moment,
        case
            when sides.is_start and spans.stream = streams.stream then coalesce(spans.ends_at, timestamp '9999-12-31')
        end as ends_at,
        case
            when sides.is_start and spans.is_active
                then struct_pack(occurred_at := spans.occurred_at, precedence := spans.precedence)
        end as confirmation,
        case
            when sides.is_start then struct_pack(
                occurred_at := spans.occurred_at,
                precedence := spans.precedence,
                is_active := spans.is_active,
                entity_a_role := spans.entity_a_role,
                entity_b_role := spans.entity_b_role,
                relationship_direction := spans.relationship_direction,
                source := spans.source
            )
        end as declaration
    from work.declaration_spans as spans
    inner join streams
        on
            spans.entity_a_id = streams.entity_a_id
            and spans.entity_b_id = streams.entity_b_id
            and spans.relationship_type = streams.relationship_type
    cross join (values (true), (false)) as sides (is_start)
    where sides.is_start or spans.ends_at is not null
),

by_stream as (
    select
        entity_a_id,
        entity_b_id,
        relationship_type,
        moment,
        nullif(max(ends_at) over so_far, timestamp '9999-12-31') as ends_at,
        max(confirmation) over so_far as last_confirmed,
        max(declaration) over so_far as newest
    from moments
    window so_far as (partition by entity_a_id, entity_b_id, relationship_type, stream order by moment)
),

summaries as (
    select
        entity_a_id,
        entity_b_id,
        relationship_type,
        moment,
        max(ends_at) filter (where ends_at <= moment) as lapsed_at,
        max(last_confirmed) as last_confirmed,
        max(newest) as newest
    from by_stream
    group by entity_a_id, entity_b_id, relationship_type, moment
)

select
    entity_a_id,
    entity_b_id,
    relationship_type,
    moment,
    summaries.newest.entity_a_role,
    summaries.newest.entity_b_role,
    summaries.newest.relationship_direction,
    summaries.newest.source,
    summaries.newest.is_active and not coalesce(lapsed_at > summaries.newest.occurred_at, false) as is_active,
    summaries.last_confirmed.occurred_at as last_confirmed_at,
    summaries.last_confirmed.precedence
from summaries
