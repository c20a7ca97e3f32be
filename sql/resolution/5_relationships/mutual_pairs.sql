/*
creates: table work.mutual_pairs
asset: resolved_relationship_declarations
about: The pairs declared bidirectional. Each is one relationship, facing the way it was first declared.
grain: pair and relationship type
key: [a_key, b_key, relationship_type]
replaces: in_scope(a_key, scope.affected) or in_scope(b_key, scope.affected)
columns:
  a_key: bigint
  b_key: bigint
  relationship_type: label
*/
select declarations.a_key, declarations.b_key, declarations.relationship_type
from work.resolved_declarations as declarations
inner join work.identifiers on declarations.a_identifier_key = identifiers.identifier_key
where
    exists (select 1 from work.declaration_rows where declaration_rows.relationship_direction = 'bidirectional')
    and declarations.relationship_direction = 'bidirectional'
qualify row_number() over (
    partition by
        least(declarations.a_key, declarations.b_key),
        greatest(declarations.a_key, declarations.b_key),
        declarations.relationship_type
    order by
        declarations.occurred_at nulls last,
        identifiers.entity_type,
        identifiers.identifier_type,
        identifiers.identifier_value
) = 1
