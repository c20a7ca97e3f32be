/*
creates: table work.variant_links
asset: entity_identifiers_edges
about: >
  Links each variant to the identifier that it stands for. If no source has that one, spellings link to the least among
  them, and subdomains link to nothing, since they may belong to the customers of one host.
grain: identifier and kind
key: [identifier_key, kind]
replaces: in_scope(identifier_key, scope.variants)
columns:
  anchor_key: bigint
  identifier_key: bigint
  kind: varchar
*/
with chosen as (
    select * from work.variants where in_scope(identifier_key, scope.variants)
),

ever_read as materialized (
    select identifier_key, entity_type, identifier_type, identifier_value as standard_value
    from work.identifiers
    where identifier_value in (select chosen.standard_value from chosen)
),

standards as (
    select identifier_key as standard_key, entity_type, identifier_type, standard_value
    from ever_read
    semi join work.sightings using (identifier_key)
),

anchored as (
    select
        chosen.identifier_key,
        chosen.kind,
        coalesce(
            standards.standard_key,
            arg_min(chosen.identifier_key, case when chosen.kind = 'spelling' then own.identifier_value end)
                over (partition by chosen.kind, chosen.entity_type, chosen.identifier_type, chosen.standard_value)
        ) as anchor_key
    from chosen
    inner join work.identifiers as own on chosen.identifier_key = own.identifier_key
    left join standards
        on
            chosen.entity_type = standards.entity_type
            and chosen.identifier_type = standards.identifier_type
            and chosen.standard_value = standards.standard_value
)

select anchor_key, identifier_key, kind
from anchored
where anchor_key != identifier_key and exists (select 1 from work.variants)
