/*
creates: table work.declaration_rows
asset: source_relationship_declarations
about: Without the erased ends. The other end stays, since it may be an entity through this row alone.
grain: usable declaration row
only_if: has_erasures
otherwise: scratch.unscreened_declaration_rows
replaces: in_scope(input_key, scope.inputs)
columns:
  input_key: integer
  event_id: varchar
  a_record_key: uhugeint
  a_identifier_key: bigint
  entity_a_role: label
  b_record_key: uhugeint
  b_identifier_key: bigint
  entity_b_role: label
  relationship_type: label
  relationship_direction: label
  is_active: boolean
  is_primary: boolean
  source: label
  occurred_at: timestamp
*/
select
    declarations.input_key,
    case when erased_events.event_id is null then declarations.event_id end as event_id,
    case when erased_a.detail is null then declarations.a_record_key end as a_record_key,
    case when erased_a.detail is null then declarations.a_identifier_key end as a_identifier_key,
    case when erased_a.detail is null then declarations.entity_a_role end as entity_a_role,
    case when erased_b.detail is null then declarations.b_record_key end as b_record_key,
    case when erased_b.detail is null then declarations.b_identifier_key end as b_identifier_key,
    case when erased_b.detail is null then declarations.entity_b_role end as entity_b_role,
    declarations.relationship_type,
    declarations.relationship_direction,
    declarations.is_active,
    declarations.is_primary,
    declarations.source,
    coalesce(declarations.occurred_at, erased_events.occurred_at) as occurred_at
from scratch.unscreened_declaration_rows as declarations
left join scratch.erased_references as erased_a
    on
        declarations.a_identifier_key = erased_a.identifier_key
        and declarations.a_record_key is not distinct from erased_a.record_key
        and concat(declarations.event_id, ' a ', declarations.relationship_type) = erased_a.detail
left join scratch.erased_references as erased_b
    on
        declarations.b_identifier_key = erased_b.identifier_key
        and declarations.b_record_key is not distinct from erased_b.record_key
        and concat(declarations.event_id, ' b ', declarations.relationship_type) = erased_b.detail
left join scratch.erased_events on declarations.event_id = erased_events.event_id and erased_events.is_whole
where
    (declarations.a_identifier_key is not null and erased_a.detail is null)
    or (declarations.b_identifier_key is not null and erased_b.detail is null)
