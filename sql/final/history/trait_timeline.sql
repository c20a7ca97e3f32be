/*
creates: view work.trait_timeline
asset: entity_trait_history
about: >
  The winning value at each moment when a row starts or ends, ranked as in `winning_traits`. A running maximum finds
  the best row of each stream so far, which avoids comparing every row with every other. The `$has_` constants let
  the engine drop the sorts and aggregates of a rule that no trait has.
grain: entity, trait and moment
*/
with streams as (
    select distinct entity_id, trait_name, stream from work.trait_spans
),

ranked as (
    select
        spans.entity_id,
        spans.trait_name,
        spans.trait_value,
        spans.stream,
        spans.starts_at,
        spans.ends_at,
        $has_most_frequent_traits and spans.trait_name in ($most_frequent_traits) and (
            spans.event_id is null
            or row_number() over (
                partition by spans.entity_id, spans.trait_name, spans.trait_value, spans.event_id
                order by spans.starts_at
            ) = 1
        ) as is_counted,
        struct_pack(
            -- A newer snapshot's rows replace an older one's, except under `earliest` and `most_frequent`.
            recency := case
                when spans.trait_name in ($earliest_traits) or spans.trait_name in ($most_frequent_traits) then 0
                else epoch_us(coalesce(spans.ends_at, timestamp '9999-12-31'))
            end,
            trait_rank := struct_pack(
                priority := coalesce(priorities.priority, 0),
                timeliness := coalesce(
                    epoch_us(spans.occurred_at) * case when spans.trait_name in ($earliest_traits) then -1 else 1 end,
                    -9000000000000000000
                ),
                precedence := spans.precedence,
                trait_value := spans.trait_value,
                source := spans.source
            ),
            as_number := spans.as_number
        ) as stream_rank
    from work.trait_spans as spans
    left join work.source_priorities as priorities
        on spans.trait_name = priorities.trait_name and spans.source = priorities.source
),

-- Each moment is copied to every stream of the trait, so that the streams can be compared at that moment.
moments as (
    select
        ranked.entity_id,
        ranked.trait_name,
        ranked.trait_value,
        streams.stream,
        case when sides.is_start then ranked.starts_at else ranked.ends_at end as moment,
        case when sides.is_start and ranked.is_counted then 1 else 0 end as votes,
        case when sides.is_start and ranked.stream = streams.stream then ranked.stream_rank end as stream_rank,
        case
            when sides.is_start and ranked.stream = streams.stream then coalesce(ranked.ends_at, timestamp '9999-12-31')
        end as ends_at
    from ranked
    inner join streams on ranked.entity_id = streams.entity_id and ranked.trait_name = streams.trait_name
    cross join (values (true), (false)) as sides (is_start)
    where sides.is_start or ranked.ends_at is not null
),

by_value as (
    select
        entity_id,
        trait_name,
        stream,
        moment,
        ends_at,
        case when $has_most_frequent_traits then sum(votes) over so_far else 0 end as frequency,
        case when $has_most_frequent_traits then max(stream_rank) over so_far else stream_rank end as stream_rank
    from moments
    window so_far as (partition by entity_id, trait_name, stream, trait_value order by moment)
),

by_stream as (
    select
        entity_id,
        trait_name,
        moment,
        max(ends_at) over so_far > moment or max(ends_at) over so_far = timestamp '9999-12-31' as is_in_force,
        max(case when stream_rank is not null then struct_pack(frequency := frequency, stream_rank := stream_rank) end)
            over so_far as best
    from by_value
    window so_far as (partition by entity_id, trait_name, stream order by moment)
),

contenders as (
    select
        entity_id,
        trait_name,
        moment,
        is_in_force,
        struct_pack(
            frequency := by_stream.best.frequency,
            as_number := by_stream.best.stream_rank.as_number,
            as_text := case
                when trait_name in ($min_traits, $max_traits, $list_traits)
                    then lower(by_stream.best.stream_rank.trait_rank.trait_value)
            end,
            trait_rank := by_stream.best.stream_rank.trait_rank
        ) as candidate,
        case
            when is_in_force and trait_name in ($list_traits)
                then cast(to_json(by_stream.best.stream_rank.trait_rank.trait_value) as varchar)
        end as as_json
    from by_stream
),

winners as (
    select
        entity_id,
        trait_name,
        moment,
        coalesce(
            case
                when $has_min_traits then min(candidate) filter (where is_in_force and trait_name in ($min_traits))
            end,
            max(candidate) filter (where is_in_force)
        ) as winner,
        case when $has_list_traits then string_agg(distinct as_json, ',' order by as_json) end as all_values
    from contenders
    group by entity_id, trait_name, moment
)

select
    entity_id,
    trait_name,
    moment,
    coalesce('[' || all_values || ']', winners.winner.trait_rank.trait_value) as trait_value,
    winners.winner.trait_rank.source
from winners
