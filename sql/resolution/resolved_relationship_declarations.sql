/*
creates: view resolved_relationship_declarations
about: Relationship declarations with lasting ids at both ends.
grain: declaration
key: [relationship_declaration_id]
partitioned_by: entity_a_type
checked_on: >-
  work.declaration_rows
  where in_scope(a_identifier_key, scope.affected) or in_scope(b_identifier_key, scope.affected)
columns:
  relationship_declaration_id: varchar, Surrogate key.
  event_id: varchar, The event that declared it.
  entity_a_id: varchar, The entity at end a.
  entity_a_type: varchar, Its kind.
  entity_a_role: varchar, Such as `advisor`.
  entity_b_id: varchar, The entity at end b.
  entity_b_type: varchar, Its kind.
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
        end_a.entity_id as entity_a_id,
        end_a.entity_type as entity_a_type,
        declarations.entity_a_role,
        end_b.entity_id as entity_b_id,
        end_b.entity_type as entity_b_type,
        declarations.entity_b_role,
        declarations.relationship_type,
        declarations.relationship_direction,
        declarations.is_active,
        declarations.is_primary,
        declarations.source,
        declarations.occurred_at
    from work.oriented_declarations as declarations
    inner join work.live_entities as end_a on declarations.a_key = end_a.entity_key
    inner join work.live_entities as end_b on declarations.b_key = end_b.entity_key
    where declarations.a_key != declarations.b_key
)

select
    'dcl_' || surrogate_key(
        event_id, entity_a_id, entity_a_role, entity_b_id, entity_b_role,
        relationship_type, relationship_direction, is_active, is_primary, source, epoch_us(occurred_at)
    ) as relationship_declaration_id,
    declarations.*
from declarations
