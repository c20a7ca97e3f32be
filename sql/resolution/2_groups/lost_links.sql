/*
creates: table scratch.lost_links
asset: resolved_{type}_identifiers
about: >
  The links to a value that the anchor's record has since lost, where another record of its type has or had it too. A
  record loses a value when a later row of the same feed has another of its type, or a later snapshot has the record
  without it. A row with no time goes by the date in its file's name.
grain: anchor and identifier
*/
with with_several_anchors as (
    select identifier_key
    from scratch.proposed_links
    where kind = 'record'
    group by identifier_key
    having min(anchor_key) != max(anchor_key)
),

candidates as materialized (
    select links.anchor_key, links.identifier_key
    from scratch.proposed_links as links
    semi join with_several_anchors on links.identifier_key = with_several_anchors.identifier_key
    inner join work.identifiers as anchors on links.anchor_key = anchors.identifier_key
    inner join work.identifiers as linked on links.identifier_key = linked.identifier_key
    where
        links.kind = 'record'
        and linked.strength = 'normal'
        and not anchors.is_email
        and anchors.identifier_type != linked.identifier_type
    window of_one_type as (partition by links.identifier_key, anchors.identifier_type)
    qualify min(links.anchor_key) over of_one_type != max(links.anchor_key) over of_one_type
),

anchor_rows as (
    select
        mentions.identifier_key as anchor_key,
        mentions.record_key,
        inputs.feed,
        inputs.snapshot_at,
        coalesce(inputs.snapshot_at, mentions.occurred_at, inputs.named_at) as version_at
    from work.dated_identifiers as mentions
    semi join candidates on mentions.identifier_key = candidates.anchor_key
    inner join work.inputs on mentions.input_key = inputs.input_key
),

records as materialized (
    select anchor_key, record_key, feed, max(snapshot_at) as snapshot_at, max(version_at) as version_at
    from anchor_rows
    group by anchor_key, record_key, feed
    -- It takes a second version of a record to lose a value.
    qualify count(*) over (partition by anchor_key) > 1
),

newest_snapshots as (
    select anchor_key, feed, max(snapshot_at) as snapshot_at from records group by anchor_key, feed
),

held as (
    select
        records.anchor_key,
        records.feed,
        members.identifier_key,
        identifiers.identifier_type,
        max(records.version_at) as held_at
    from records
    inner join work.identifier_rows as members on records.record_key = members.record_key
    inner join work.identifiers on members.identifier_key = identifiers.identifier_key
    group by all
),

by_feed as (
    select
        held.anchor_key,
        held.identifier_key,
        held.held_at < greatest(
            max(held.held_at) over (partition by held.anchor_key, held.feed, held.identifier_type),
            newest_snapshots.snapshot_at
        ) as is_lost
    from held
    inner join newest_snapshots using (anchor_key, feed)
)

select anchor_key, identifier_key
from by_feed
semi join candidates using (anchor_key, identifier_key)
group by anchor_key, identifier_key
having bool_and(coalesce(is_lost, false))
