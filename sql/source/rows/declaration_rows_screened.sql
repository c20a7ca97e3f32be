/*
creates: table work.declaration_rows
asset: source_relationship_declarations
about: >
  Without the erased ends, whose role becomes `[erased]`. The other end stays, since it may be an entity through this
  row alone.
grain: usable declaration row
only_if: has_erasures
otherwise: scratch.unscreened_declaration_rows
replaces: in_scope(input_key, scope.inputs)
revisits: >-
  event_id in (select event_id from scratch.revisited_events)
  or a_identifier_key in (select identifier_key from scratch.revisited_identifiers)
  or a_record_key in (select record_key from scratch.revisited_records)
  or b_identifier_key in (select identifier_key from scratch.revisited_identifiers)
  or b_record_key in (select record_key from scratch.revisited_records)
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
    case when edits.event_id is null then declarations.event_id else edits.kept_id end as event_id,
    case when erased_a.said is null then declarations.a_record_key end as a_record_key,
    case when erased_a.said is null then declarations.a_identifier_key end as a_identifier_key,
    case when erased_a.said is null then declarations.entity_a_role else '[erased]' end as entity_a_role,
    case when erased_b.said is null then declarations.b_record_key end as b_record_key,
    case when erased_b.said is null then declarations.b_identifier_key end as b_identifier_key,
    case when erased_b.said is null then declarations.entity_b_role else '[erased]' end as entity_b_role,
    declarations.relationship_type,
    declarations.relationship_direction,
    declarations.is_active,
    declarations.is_primary,
    declarations.source,
    coalesce(declarations.occurred_at, edits.occurred_at) as occurred_at
from scratch.unscreened_declaration_rows as declarations
left join scratch.erased_references as erased_a
    on
        declarations.a_identifier_key = erased_a.identifier_key
        and declarations.a_record_key is not distinct from erased_a.record_key
        and declarations.event_id is not distinct from erased_a.event_id
        and concat(' a ', declarations.relationship_type) = erased_a.said
left join scratch.erased_references as erased_b
    on
        declarations.b_identifier_key = erased_b.identifier_key
        and declarations.b_record_key is not distinct from erased_b.record_key
        and declarations.event_id is not distinct from erased_b.event_id
        and concat(' b ', declarations.relationship_type) = erased_b.said
left join scratch.event_edits as edits on declarations.event_id = edits.event_id
where
    (declarations.a_identifier_key is not null and erased_a.said is null)
    or (declarations.b_identifier_key is not null and erased_b.said is null)
