/*
creates: view relationship_declarations
about: Relationship declarations from all sources, by identifier, dated, with rows that were delivered twice made one.
grain: declaration
key: [relationship_declaration_id]
partitioned_by: entity_a_type
checked_on: work.declaration_rows where in_scope(input_key, scope.inputs)
columns:
  relationship_declaration_id: varchar, Surrogate key.
  event_id: varchar, The event that declared it.
  entity_a_type: varchar, The kind of entity at end a.
  entity_a_identifier_type: varchar, The type of the identifier that names end a.
  entity_a_identifier: varchar, That identifier, normalised.
  entity_a_role: varchar, Such as `advisor`.
  entity_b_type: varchar, The kind of entity at end b.
  entity_b_identifier_type: varchar, The type of the identifier that names end b.
  entity_b_identifier: varchar, That identifier, normalised.
  entity_b_role: varchar, Such as `client`.
  relationship_type: varchar, Such as `advisor_client`.
  relationship_direction: varchar, One of `a_to_b`, `b_to_a` and `bidirectional`.
  is_active: boolean, False if the row ends the relationship.
  is_primary: boolean, As declared, or null.
  source: varchar, The system that gave the row.
  occurred_at: timestamp, The row's time, or else its event's.
*/
with declarations as (
    select distinct
        declarations.event_id,
        end_a.entity_type as entity_a_type,
        end_a.identifier_type as entity_a_identifier_type,
        end_a.identifier_value as entity_a_identifier,
        declarations.entity_a_role,
        end_b.entity_type as entity_b_type,
        end_b.identifier_type as entity_b_identifier_type,
        end_b.identifier_value as entity_b_identifier,
        declarations.entity_b_role,
        declarations.relationship_type,
        declarations.relationship_direction,
        declarations.is_active,
        declarations.is_primary,
        declarations.source,
        declarations.occurred_at
    from work.dated_declarations as declarations
    inner join work.identifiers as end_a on declarations.a_identifier_key = end_a.identifier_key
    inner join work.identifiers as end_b on declarations.b_identifier_key = end_b.identifier_key
)

select
    'dcl_' || surrogate_key(
        event_id, entity_a_type, entity_a_identifier_type, entity_a_identifier, entity_a_role,
        entity_b_type, entity_b_identifier_type, entity_b_identifier, entity_b_role,
        relationship_type, relationship_direction, is_active, is_primary, source, epoch_us(occurred_at)
    ) as relationship_declaration_id,
    declarations.*
from declarations
