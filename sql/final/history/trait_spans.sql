/*
creates: view work.trait_spans
asset: entity_trait_history
about: >
  Every observed value, and the period in which it can win. Rows are grouped in streams, each of which ends as a
  whole: a feed of snapshots, a deleted record, or what a source gave before it cleared the trait. All other rows
  share one stream, except that under `min`, `max` and `list` each record has its own.
grain: trait row
*/
-- Joined first, so that a filter on the id narrows the identifiers before any row is read.
with members as (
    select identifier_entities.identifier_key, entity_key, live_entities.entity_id
    from work.identifier_entities
    inner join work.live_entities using (entity_key)
)

select
    members.entity_id,
    observed.trait_name,
    observed.trait_value,
    observed.as_number,
    observed.event_id,
    observed.source,
    observed.occurred_at,
    observed.precedence,
    concat_ws(
        ' ',
        case when observed.snapshot_at is not null then observed.feed end,
        case
            when observed.deleted_at is not null or observed.trait_name in ($min_traits, $max_traits, $list_traits)
                then concat(observed.identifier_key, ' ', observed.source, ' ', epoch_us(observed.deleted_at))
        end,
        cast(epoch_us(cleared.cleared_at) as varchar)
    ) as stream,
    case
        when snapshots.previous_snapshot_at is null then coalesce(observed.occurred_at, timestamp '0001-01-01')
        when observed.occurred_at > snapshots.previous_snapshot_at then observed.occurred_at
        else observed.snapshot_at
    end as starts_at,
    least(observed.next_snapshot_at, observed.deleted_at, cleared.cleared_at) as ends_at
from work.anchored_traits as observed
inner join members on observed.identifier_key = members.identifier_key
left join work.cleared_traits as cleared
    on
        members.entity_key = cleared.entity_key
        and observed.trait_name = cleared.trait_name
        and observed.source = cleared.source
        and coalesce(observed.occurred_at, timestamp '0001-01-01') <= cleared.cleared_at
        and (cleared.previous_cleared_at is null or observed.occurred_at > cleared.previous_cleared_at)
left join work.snapshots on observed.feed = snapshots.feed and observed.snapshot_at = snapshots.snapshot_at
