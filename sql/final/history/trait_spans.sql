/*
creates: view work.trait_spans
asset: entity_trait_history
about: >
  Every observed value, and the period in which it can win. Rows are grouped in streams. Each feed of snapshots is a
  stream of its own, because its next snapshot can end a value. All other rows share one stream.
grain: trait row
*/
-- Joined first, so that a filter on the id narrows the identifiers before any row is read.
with members as (
    select identifier_entities.identifier_key, live_entities.entity_id
    from work.identifier_entities
    inner join work.live_entities using (entity_key)
)

select
    members.entity_id,
    observed.trait_name,
    observed.trait_value,
    observed.event_id,
    observed.source,
    observed.occurred_at,
    observed.precedence,
    case when observed.snapshot_at is null then '' else observed.feed end as stream,
    case
        when snapshots.previous_snapshot_at is null then coalesce(observed.occurred_at, timestamp '0001-01-01')
        when observed.occurred_at > snapshots.previous_snapshot_at then observed.occurred_at
        else observed.snapshot_at
    end as starts_at,
    observed.next_snapshot_at as ends_at
from work.anchored_traits as observed
inner join members on observed.identifier_key = members.identifier_key
left join work.snapshots on observed.feed = snapshots.feed and observed.snapshot_at = snapshots.snapshot_at
