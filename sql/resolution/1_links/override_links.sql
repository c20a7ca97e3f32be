/*
creates: table work.override_links
about: The rows of `overrides.csv` whose two identifiers are both in the sources.
grain: override
columns:
  action: label
  a_key: bigint
  b_key: bigint
*/
with named as (
    select overrides.action, end_a.identifier_key as a_key, end_b.identifier_key as b_key
    from work.overrides
    inner join work.identifiers as end_a
        on
            overrides.entity_type = end_a.entity_type
            and overrides.identifier_type_a = end_a.identifier_type
            and overrides.identifier_value_a = end_a.identifier_value
    inner join work.identifiers as end_b
        on
            overrides.entity_type = end_b.entity_type
            and overrides.identifier_type_b = end_b.identifier_type
            and overrides.identifier_value_b = end_b.identifier_value
),

present as (
    select distinct identifier_key
    from work.mentions
    where identifier_key in (select a_key from named union all select b_key from named)
)

select distinct action, a_key, b_key
from named
where
    exists (select 1 from work.overrides)
    and a_key in (select identifier_key from present)
    and b_key in (select identifier_key from present)
