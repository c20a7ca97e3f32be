/*
creates: view work.anchored_traits
asset: resolved_entity_traits
about: >
  Every observed value, under the identifier whose entity it belongs to. The union lets the rows of uncontested
  identifiers, which are nearly all, skip the joins.
grain: trait row
*/
with contested as (
    select identifier_key from work.record_anchors
    union all
    select identifier_key from work.event_holders
),

anchored as (
    select dated_traits.identifier_key as anchor_key, dated_traits.*
    from work.dated_traits
    anti join contested using (identifier_key)

    union all

    select
        coalesce(event_holders.anchor_key, record_anchors.anchor_key, event_anchors.anchor_key, traits.identifier_key),
        traits.*
    from work.dated_traits as traits
    semi join contested on traits.identifier_key = contested.identifier_key
    left join work.record_anchors
        on traits.identifier_key = record_anchors.identifier_key and traits.record_key = record_anchors.record_key
    left join work.event_anchors
        on
            traits.identifier_key = event_anchors.identifier_key
            and case when traits.record_key is null then traits.event_id end = event_anchors.event_id
    left join work.event_holders
        on
            coalesce(record_anchors.anchor_key, event_anchors.anchor_key, traits.identifier_key)
            = event_holders.identifier_key
            and traits.event_id is not distinct from event_holders.event_id
            and case when traits.event_id is null then traits.occurred_at end
            is not distinct from event_holders.trait_at
)

select
    anchored.anchor_key as identifier_key,
    anchored.event_id,
    anchored.trait_name,
    anchored.trait_value,
    anchored.source,
    anchored.occurred_at,
    deleted_records.deleted_at,
    inputs.feed,
    inputs.precedence,
    inputs.snapshot_at,
    inputs.next_snapshot_at,
    -- `min` and `max` compare by this first, and then as text.
    case
        when anchored.trait_name not in ($min_traits, $max_traits) then null
        when lower(anchored.trait_value) in ('true', 'yes') then 1
        when lower(anchored.trait_value) in ('false', 'no') then 0
        else try_cast(anchored.trait_value as double)
    end as as_number
from anchored
inner join work.inputs using (input_key)
left join work.deleted_records
    on
        anchored.identifier_key = deleted_records.identifier_key
        and anchored.record_key is not distinct from deleted_records.record_key
        and anchored.source = deleted_records.source
where anchored.trait_value != ''
