/*
creates: table work.winning_traits
asset: resolved_entity_traits
about: The value of each trait that wins under its rule.
grain: entity and trait
key: [entity_key, trait_name]
references: {entity_key: work.live_entities}
replaces: in_scope(entity_key, scope.affected)
columns:
  entity_key: bigint
  trait_name: label
  trait_value: varchar
  source: label
  occurred_at: timestamp
*/
with last_clearings as (
    select entity_key, trait_name, source, max(cleared_at) as cleared_at
    from work.cleared_traits
    where in_scope(entity_key, scope.affected)
    group by all
),

observed as not materialized (
    select
        members.entity_key,
        anchored_traits.*,
        anchored_traits.deleted_at is not null or coalesce(
            coalesce(anchored_traits.occurred_at, timestamp '0001-01-01') <= last_clearings.cleared_at, false
        ) as has_ended
    from work.anchored_traits
    inner join (
        select identifier_key, entity_key
        from work.identifier_entities
        where in_scope(identifier_key, scope.affected)
    ) as members using (identifier_key)
    left join last_clearings
        on
            members.entity_key = last_clearings.entity_key
            and anchored_traits.trait_name = last_clearings.trait_name
            and anchored_traits.source = last_clearings.source
),

-- `earliest` and `most_frequent` also count older snapshots, as long as the newest one still has the trait.
all_snapshots as (
    select
        observed.*,
        bool_or(observed.next_snapshot_at is null and not observed.has_ended)
            over (partition by observed.entity_key, observed.trait_name, observed.feed) as is_current
    from observed
    where observed.trait_name in ($earliest_traits) or observed.trait_name in ($most_frequent_traits)
),

frequencies as (
    select
        entity_key,
        trait_name,
        trait_value,
        count(distinct event_id) + count(*) filter (where event_id is null) as frequency
    from all_snapshots
    where trait_name in ($most_frequent_traits)
    group by all
),

candidates as (
    select
        observed.entity_key,
        observed.trait_name,
        observed.trait_value,
        observed.source,
        observed.occurred_at,
        observed.precedence,
        coalesce(source_priorities.priority, 0) as priority,
        epoch_us(observed.occurred_at) as timeliness
    from observed
    left join work.source_priorities using (trait_name, source)
    where
        observed.next_snapshot_at is null
        and not observed.has_ended
        and observed.trait_name not in ($earliest_traits, $most_frequent_traits, $min_traits, $max_traits, $list_traits)

    union all

    select
        all_snapshots.entity_key,
        all_snapshots.trait_name,
        all_snapshots.trait_value,
        all_snapshots.source,
        all_snapshots.occurred_at,
        all_snapshots.precedence,
        coalesce(frequencies.frequency, 0),
        epoch_us(all_snapshots.occurred_at)
        * case when all_snapshots.trait_name in ($earliest_traits) then -1 else 1 end
    from all_snapshots
    left join frequencies using (entity_key, trait_name, trait_value)
    where all_snapshots.is_current and not all_snapshots.has_ended
),

winners as (
    select
        entity_key,
        trait_name,
        max(struct_pack(
            priority := priority,
            timeliness := coalesce(timeliness, -9000000000000000000),
            precedence := precedence,
            trait_value := trait_value,
            source := source,
            occurred_at := occurred_at
        )) as winner
    from candidates
    group by entity_key, trait_name
),

-- `min`, `max` and `list` go by the newest value of each record.
current_values as (
    select
        entity_key,
        trait_name,
        cast(to_json(trait_value) as varchar) as as_json,
        struct_pack(
            as_number := as_number,
            as_text := lower(trait_value),
            timeliness := coalesce(epoch_us(occurred_at), -9000000000000000000),
            precedence := precedence,
            trait_value := trait_value,
            source := source,
            occurred_at := occurred_at
        ) as candidate
    from observed
    where next_snapshot_at is null and not has_ended and trait_name in ($min_traits, $max_traits, $list_traits)
    qualify row_number() over (
        partition by identifier_key, trait_name, source, case when snapshot_at is not null then feed end
        order by occurred_at desc nulls last, precedence desc, trait_value desc
    ) = 1
),

across_records as (
    select
        entity_key,
        trait_name,
        case when trait_name in ($min_traits) then min(candidate) else max(candidate) end as winner,
        '[' || string_agg(distinct as_json, ',' order by as_json) || ']' as all_values
    from current_values
    group by entity_key, trait_name
)

select
    entity_key,
    trait_name,
    winners.winner.trait_value,
    winners.winner.source,
    winners.winner.occurred_at
from winners

union all

select
    entity_key,
    trait_name,
    case when trait_name in ($list_traits) then all_values else across_records.winner.trait_value end,
    across_records.winner.source,
    across_records.winner.occurred_at
from across_records
