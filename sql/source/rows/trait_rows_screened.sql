/*
creates: table work.trait_rows
asset: source_entity_traits
about: Without the erased entities' traits, or their addresses in others'.
grain: usable trait row
only_if: has_erasures
otherwise: scratch.unscreened_trait_rows
replaces: in_scope(input_key, scope.inputs)
columns:
  input_key: integer
  event_id: varchar
  record_key: uhugeint
  identifier_key: bigint
  trait_name: label
  trait_value: varchar
  source: label
  occurred_at: timestamp
*/
select
    traits.input_key,
    case when erased_events.event_id is null then traits.event_id end as event_id,
    traits.record_key,
    traits.identifier_key,
    traits.trait_name,
    coalesce(erased_texts.redacted, traits.trait_value) as trait_value,
    traits.source,
    coalesce(traits.occurred_at, erased_events.occurred_at) as occurred_at
from scratch.unscreened_trait_rows as traits
anti join scratch.erased_references as erased
    on
        traits.identifier_key = erased.identifier_key
        and traits.record_key is not distinct from erased.record_key
        and concat(traits.event_id, ' ', traits.trait_name, ' ', traits.trait_value) = erased.detail
left join scratch.erased_events on traits.event_id = erased_events.event_id and erased_events.is_whole
left join scratch.erased_texts on traits.trait_value = erased_texts.text
