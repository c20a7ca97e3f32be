/*
creates: table work.interaction_scores
asset: relationships
about: >
  Counts and scores the events that both ends of a relationship took part in. The score is stored as of the pair's
  last interaction, so that `scored_relationships` can decay it to any later time with one multiplication.
grain: related pair with an interaction
key: [a_key, b_key]
replaces: in_scope(a_key, b_key, scope.pairs)
columns:
  a_key: bigint
  b_key: bigint
  score_at_last_interaction: double
  email_interactions: integer
  meeting_interactions: integer
  total_interactions: integer
  first_interaction_at: timestamp
  last_interaction_at: timestamp
*/
with pairs as (
    select distinct a_key, b_key
    from work.declared_relationships
    where
        $is_scoring
        and exists (select 1 from work.identifier_rows where identifier_rows.event_id is not null)
        and a_key != b_key
        and in_scope(a_key, b_key, scope.pairs)
),

activity as (
    select entity_key, sum(mention_count) as mention_count
    from work.identifier_entities
    where entity_key in (select a_key from pairs union all select b_key from pairs)
    group by entity_key
),

-- Take the events of the end that has fewer, and look each up at the other end. Joining participants to each other
-- would be quadratic in the size of an event.
ordered_pairs as (
    select
        pairs.a_key,
        pairs.b_key,
        case when end_a.mention_count <= end_b.mention_count then pairs.a_key else pairs.b_key end as quiet_key,
        case when end_a.mention_count <= end_b.mention_count then pairs.b_key else pairs.a_key end as busy_key
    from pairs
    inner join activity as end_a on pairs.a_key = end_a.entity_key
    inner join activity as end_b on pairs.b_key = end_b.entity_key
),

busy_events as (
    select event_id, entity_key as busy_key
    from work.participations
    where entity_key in (select ordered_pairs.busy_key from ordered_pairs)
),

shared_events as (
    select ordered_pairs.a_key, ordered_pairs.b_key, quiet.event_id, max(quiet.occurred_at) as occurred_at
    from work.participations as quiet
    inner join ordered_pairs on quiet.entity_key = ordered_pairs.quiet_key
    semi join busy_events on quiet.event_id = busy_events.event_id and ordered_pairs.busy_key = busy_events.busy_key
    group by all
),

interactions as (
    select
        shared_events.a_key,
        shared_events.b_key,
        events.event_type,
        coalesce(events.occurred_at, shared_events.occurred_at) as occurred_at
    from shared_events
    left join events using (event_id)
),

weighted as (
    select
        interactions.*,
        coalesce(event_weights.weight, 1) as weight,
        max(interactions.occurred_at) over (partition by interactions.a_key, interactions.b_key) as last_interaction_at
    from interactions
    cross join work.this_run
    left join work.event_weights using (event_type)
    where interactions.occurred_at is null or interactions.occurred_at <= this_run.started_at
)

select
    a_key,
    b_key,
    -- Summed as decimals, because a sum of floats depends on the order of the rows.
    cast(
        sum(cast(weight * pow($decay, days_between(occurred_at, last_interaction_at) / 90) as decimal(18, 10)))
        as double
    ) as score_at_last_interaction,
    cast(count(*) filter (where event_type = 'email') as integer) as email_interactions,
    cast(count(*) filter (where event_type in ('meeting', 'calendar_event')) as integer) as meeting_interactions,
    cast(count(*) as integer) as total_interactions,
    min(occurred_at) as first_interaction_at,
    last_interaction_at
from weighted
where $is_scoring
group by a_key, b_key, last_interaction_at
