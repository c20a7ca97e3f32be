/*
creates: table work.trait_rows
asset: source_entity_traits
about: Without the erased entities' traits, or their values in others'.
grain: usable trait row
only_if: has_erasures
otherwise: scratch.unscreened_trait_rows
replaces: in_scope(input_key, scope.inputs)
revisits: >-
  event_id in (select event_id from scratch.revisited_events)
  or identifier_key in (select identifier_key from scratch.revisited_identifiers)
  or record_key in (select record_key from scratch.revisited_records)
  or trait_value in (select text from scratch.telling_texts)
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
    case when edits.event_id is null then traits.event_id else edits.kept_id end as event_id,
    traits.record_key,
    traits.identifier_key,
    traits.trait_name,
    coalesce(redacted_values.redacted, traits.trait_value) as trait_value,
    traits.source,
    coalesce(traits.occurred_at, edits.occurred_at) as occurred_at
from scratch.unscreened_trait_rows as traits
anti join scratch.erased_references as erased
    on
        traits.identifier_key = erased.identifier_key
        and traits.record_key is not distinct from erased.record_key
        and traits.event_id is not distinct from erased.event_id
        and concat(' ', traits.trait_name, ' ', traits.trait_value) = erased.said
left join scratch.event_edits as edits on traits.event_id = edits.event_id
left join scratch.redacted_values on traits.trait_value = redacted_values.text
