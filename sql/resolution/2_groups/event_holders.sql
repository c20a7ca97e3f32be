/*
creates: table work.event_holders
asset: resolved_{type}_identifiers
about: >
  Who an event belongs to when it has nothing stronger than a device or a phone that changed hands. That is whoever
  held it last before the event, or else its first holder. A trait with no event goes by its own time, `trait_at`,
  which is otherwise null. The present holder needs no rows.
grain: identifier, and event or time
replaces: in_scope(identifier_key, scope.regrouped)
columns:
  identifier_key: bigint
  event_id: varchar
  trait_at: timestamp
  anchor_key: bigint
*/
with passed_on as (
    select decisions.identifier_key
    from scratch.link_decisions as decisions
    inner join scratch.guarded_identifiers using (identifier_key)
    where guarded_identifiers.changes_hands
    group by decisions.identifier_key
    having count(decisions.rule) between 1 and count(*) - 1
),

mentions as (
    select identifier_key, record_key, event_id, occurred_at, false as is_trait from work.dated_identifiers
    union all
    select identifier_key, record_key, event_id, occurred_at, true from work.dated_traits
),

uses as (
    select
        mentions.identifier_key,
        mentions.record_key,
        mentions.event_id,
        mentions.is_trait,
        record_anchors.anchor_key,
        coalesce(anchors.class != 'weak' and not mentions.is_trait, false) as is_held,
        case
            when record_anchors.anchor_key is null then mentions.occurred_at
            else coalesce(mentions.occurred_at, timestamp '0001-01-01')
        end as used_at,
        dense_rank() over (partition by mentions.identifier_key order by anchors.rank, anchors.identifier_value)
            as anchor_position
    from mentions
    semi join passed_on on mentions.identifier_key = passed_on.identifier_key
    left join work.record_anchors
        on mentions.identifier_key = record_anchors.identifier_key and mentions.record_key = record_anchors.record_key
    left join scratch.guarded_identifiers as anchors on record_anchors.anchor_key = anchors.identifier_key
),

with_holders as (
    select
        identifier_key,
        record_key,
        event_id,
        case when event_id is null then used_at end as trait_at,
        coalesce(
            max(case when is_held then struct_pack(since := used_at, tie := -anchor_position, key := anchor_key) end)
                over (partition by identifier_key order by used_at),
            min(case when is_held then struct_pack(since := used_at, tie := anchor_position, key := anchor_key) end)
                over (partition by identifier_key)
        ) as holder
    from uses
    where used_at is not null
    qualify anchor_key is null and is_trait = (event_id is null)
),

of_former_holders as materialized (
    select with_holders.* exclude (holder), refused_links.anchor_key
    from with_holders
    inner join work.refused_links
        on
            with_holders.identifier_key = refused_links.identifier_key
            and with_holders.holder.key = refused_links.anchor_key
),

-- The event goes to the former holder for the record's other identifiers too, such as its session. A shared one
-- needs no row, since `record_anchors` already maps it to the device or phone.
record_members as (
    select distinct record_key, identifier_key
    from work.identifier_rows
    semi join of_former_holders using (record_key)
    anti join work.broken_records using (record_key)
    anti join work.shared_identifiers using (identifier_key)
),

members as (
    select identifier_key, event_id, trait_at, anchor_key from of_former_holders

    union all

    select record_members.identifier_key, of_former_holders.event_id, null, of_former_holders.anchor_key
    from of_former_holders
    inner join record_members on of_former_holders.record_key = record_members.record_key
    where of_former_holders.event_id is not null
)

select identifier_key, event_id, trait_at, min(anchor_key) as anchor_key
from members
group by identifier_key, event_id, trait_at
having min(anchor_key) = max(anchor_key)
