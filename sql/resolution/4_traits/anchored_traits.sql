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

traits as not materialized (
    select dated_traits.*, deleted_records.deleted_at
    from work.dated_traits
    left join work.deleted_records
        on
            dated_traits.identifier_key = deleted_records.identifier_key
            and dated_traits.record_key is not distinct from deleted_records.record_key
            and dated_traits.source = deleted_records.source
    where dated_traits.trait_value != ''
),

anchored as (
    select identifier_key, input_key, event_id, trait_name, trait_value, source, occurred_at, deleted_at
    from traits
    anti join contested using (identifier_key)

    union all

    select
        coalesce(event_holders.anchor_key, record_anchors.anchor_key, event_anchors.anchor_key, traits.identifier_key),
        traits.input_key,
        traits.event_id,
        traits.trait_name,
        traits.trait_value,
        traits.source,
        traits.occurred_at,
        traits.deleted_at
    from traits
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
            and traits.event_id = event_holders.event_id
)

select
    anchored.identifier_key,
    anchored.event_id,
    anchored.trait_name,
    anchored.trait_value,
    anchored.source,
    anchored.occurred_at,
    anchored.deleted_at,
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
