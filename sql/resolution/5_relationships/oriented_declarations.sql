/*
creates: view work.oriented_declarations
asset: resolved_relationship_declarations
about: Declarations, with ends swapped where needed so that all those of a bidirectional pair face the same way.
grain: declaration row
*/
select
    coalesce(turned.a_key, declarations.a_key) as a_key,
    coalesce(turned.b_key, declarations.b_key) as b_key,
    case when turned.a_key is null then declarations.entity_a_role else declarations.entity_b_role end as entity_a_role,
    case when turned.a_key is null then declarations.entity_b_role else declarations.entity_a_role end as entity_b_role,
    case
        when turned.a_key is null then declarations.relationship_direction
        else 'bidirectional'
    end as relationship_direction,
    declarations.* exclude (a_key, b_key, entity_a_role, entity_b_role, relationship_direction)
from work.screened_declarations as declarations
left join work.mutual_pairs as turned
    on
        declarations.a_key = turned.b_key
        and declarations.b_key = turned.a_key
        and declarations.relationship_type = turned.relationship_type
