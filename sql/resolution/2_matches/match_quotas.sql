/*
creates: table work.match_quotas
asset: matches
about: >
  What keeps entities apart whatever their score. Two cannot merge if together they hold more than `max_held` of one
  quota. A key is a quota of one, and so is a separation, of which each of its two ends holds one.
grain: exact entity and quota
only_if: has_matching
replaces: in_scope(entity_key, scope.regrouped)
columns:
  entity_key: bigint
  entity_type: label
  quota: varchar
  held: integer
  max_held: integer
*/
with members as (
    select identifier_key, entity_key, match_entities.entity_type
    from work.exact_entities
    inner join (select entity_key, entity_type from work.match_entities) as match_entities using (entity_key)
    where in_scope(entity_key, scope.regrouped)
),

separated as (
    select a_key as identifier_key, a_key, b_key from work.override_links where action = 'separate'
    union all
    select b_key as identifier_key, a_key, b_key from work.override_links where action = 'separate'
),

holdings as (
    select
        members.entity_key,
        members.entity_type,
        cast(identifiers.identifier_type as varchar) as quota,
        case when identifiers.strength = 'key' then 1 else rules.max_held end as max_held
    from members
    inner join work.identifiers using (identifier_key)
    left join work.identifier_rules as rules
        on identifiers.entity_type = rules.entity_type and identifiers.identifier_type = rules.identifier_type
    where identifiers.strength = 'key' or rules.max_held is not null

    union all

    select members.entity_key, members.entity_type, concat('separate ', separated.a_key, ' ', separated.b_key), 1
    from separated
    inner join members using (identifier_key)
)

select entity_key, entity_type, quota, cast(count(*) as integer) as held, max_held
from holdings
group by entity_key, entity_type, quota, max_held
