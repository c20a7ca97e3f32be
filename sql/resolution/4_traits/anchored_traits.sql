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
),

anchored as (
    select identifier_key, input_key, event_id, trait_name, trait_value, source, occurred_at
    from work.dated_traits
    anti join contested using (identifier_key)

    union all

    select
        coalesce(record_anchors.anchor_key, event_anchors.anchor_key, traits.identifier_key),
        traits.input_key,
        traits.event_id,
        traits.trait_name,
        traits.trait_value,
        traits.source,
        traits.occurred_at
    from work.dated_traits as traits
    semi join contested on traits.identifier_key = contested.identifier_key
    left join work.record_anchors
        on traits.identifier_key = record_anchors.identifier_key and traits.record_key = record_anchors.record_key
    left join work.event_anchors
        on
            traits.identifier_key = event_anchors.identifier_key
            and case when traits.record_key is null then traits.event_id end = event_anchors.event_id
)

select
    anchored.identifier_key,
    anchored.event_id,
    anchored.trait_name,
    anchored.trait_value,
    anchored.source,
    anchored.occurred_at,
    inputs.feed,
    inputs.precedence,
    inputs.snapshot_at,
    inputs.next_snapshot_at
from anchored
inner join work.inputs using (input_key)
where anchored.trait_value != ''
