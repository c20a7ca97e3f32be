/*
creates: table scratch.guarded_identifiers
asset: resolved_{type}_identifiers
about: What the guards need to know about each identifier of a guarded component.
grain: identifier
*/
select
    components.component_key,
    identifiers.identifier_key,
    identifiers.identifier_type,
    identifiers.identifier_value,
    identifiers.rank,
    identifier_class(identifiers.strength, identifiers.is_email, identifiers.is_role_mailbox) as class,
    rules.max_held
from scratch.components
semi join scratch.guarded_components using (component_key)
inner join work.identifiers on components.identifier_key = identifiers.identifier_key
left join work.identifier_rules as rules using (entity_type, identifier_type)
where exists (select 1 from scratch.guarded_components as any_guarded)
