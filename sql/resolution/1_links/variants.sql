/*
creates: table work.variants
asset: entity_identifiers_edges
about: >
  The identifiers in the sources that stand for another value of their type. A `spelling` has a standard form, as a
  Gmail address has without its dots. A `subdomain` has its company's own domain.
grain: identifier and kind
key: [identifier_key, kind]
replaces: in_scope(identifier_key, scope.identifiers)
columns:
  identifier_key: bigint
  kind: varchar
  entity_type: label
  identifier_type: label
  standard_value: varchar
*/
with with_normalizers as not materialized (
    select
        identifiers.identifier_key,
        entity_type,
        identifier_type,
        identifiers.identifier_value,
        coalesce(rules.normalizer, default_normalizer(identifier_type)) as normalizer
    from work.identifiers
    left join work.identifier_rules as rules using (entity_type, identifier_type)
    where in_scope(identifiers.identifier_key, scope.identifiers)
),

forms as materialized (
    select
        identifier_key,
        'spelling' as kind,
        entity_type,
        identifier_type,
        standard_form(normalizer, identifier_value) as standard_value
    from with_normalizers

    union all

    select identifier_key, 'subdomain', entity_type, identifier_type, parent_domain(identifier_value)
    from with_normalizers
    where normalizer = 'domain' and identifier_value like '%.%.%'
)

select identifier_key, kind, entity_type, identifier_type, standard_value
from forms
semi join work.sightings using (identifier_key)
where standard_value is not null
