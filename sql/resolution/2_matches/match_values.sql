/*
creates: table work.match_values
asset: matches
about: Every value that an entity of the exact rules has had in a field that matching compares.
grain: value of an exact entity's trait or identifier
only_if: has_matching
replaces: in_scope(entity_key, scope.regrouped)
columns:
  entity_key: bigint
  entity_type: label
  field: label
  value: varchar
*/
with members as (
    select identifier_key, entity_key
    from work.exact_entities
    where in_scope(identifier_key, scope.regrouped)
),

contested as (
    select identifier_key from work.shared_identifiers
    union all
    select identifier_key from work.refused_links
),

-- A phone that two records give belongs to one entity at most, but it is evidence about both.
held as (
    select entity_key, identifier_key
    from members
    anti join work.shared_identifiers using (identifier_key)

    union all

    select distinct members.entity_key, record_links.identifier_key
    from work.record_links
    semi join contested using (identifier_key)
    inner join members on record_links.anchor_key = members.identifier_key
    anti join members as holders
        on record_links.identifier_key = holders.identifier_key and members.entity_key = holders.entity_key
),

traits as (
    select distinct members.entity_key, identifiers.entity_type, traits.trait_name, traits.trait_value
    from work.anchored_traits as traits
    inner join members using (identifier_key)
    inner join work.identifiers using (identifier_key)
    where traits.trait_name in ($matched_fields) and traits.trait_value is not null
),

observed as (
    select entity_key, entity_type, cast(trait_name as varchar) as field, trait_value as value
    from traits

    union all

    select held.entity_key, identifiers.entity_type, lower(identifiers.identifier_type), identifiers.identifier_value
    from held
    inner join work.identifiers using (identifier_key)
    where lower(identifiers.identifier_type) in ($matched_fields)
)

select entity_key, entity_type, field, value
from observed
semi join work.match_fields using (entity_type, field)
