/*
creates: table scratch.guarded_identifiers
asset: resolved_{type}_identifiers
about: What the guards need to know about each identifier of a guarded component.
grain: identifier
*/
with guarded as (
    select component_key, identifier_key
    from scratch.components
    semi join scratch.guarded_components using (component_key)
),

name_lists as (
    select identifier_key, string_agg(name, chr(31)) as names
    from work.names
    semi join guarded using (identifier_key)
    group by identifier_key
)

select
    guarded.component_key,
    identifier_key,
    identifiers.identifier_type,
    identifiers.identifier_value,
    identifiers.rank,
    identifier_class(identifiers.strength, identifiers.is_email) as class,
    identifiers.strength = 'weak' and not identifiers.is_role_mailbox as changes_hands,
    rules.max_held,
    name_lists.names
from guarded
inner join work.identifiers using (identifier_key)
left join work.identifier_rules as rules using (entity_type, identifier_type)
left join name_lists using (identifier_key)
where exists (select 1 from scratch.guarded_components as any_guarded)
