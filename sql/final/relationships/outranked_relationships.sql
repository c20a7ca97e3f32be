/*
creates: table work.outranked_relationships
asset: relationships
about: Active relationships that are not their owner's strongest of the type, by score and then recency.
grain: pair and relationship type
key: [a_key, b_key, relationship_type]
replaces: in_scope(owner_key, scope.owners)
columns:
  a_key: bigint
  b_key: bigint
  relationship_type: label
  owner_key: bigint
*/
with active as (
    select
        scored.a_key,
        scored.b_key,
        scored.relationship_type,
        scored.is_primary,
        -- At the precision that users see, so that rounding never breaks a tie.
        cast(scored.interaction_score as float) as interaction_score,
        scored.last_interaction_at,
        scored.last_updated_at,
        case rules.primary_for when 'b' then scored.b_key else scored.a_key end as owner_key,
        case rules.primary_for when 'b' then scored.a_key else scored.b_key end as other_key
    from work.scored_relationships as scored
    left join work.relationship_rules as rules on scored.relationship_type = rules.relationship_type
    where scored.is_active and scored.is_primary is distinct from false
),

owned as (
    select * from active where in_scope(owner_key, scope.owners)
),

owners_with_several as (
    select owner_key, relationship_type
    from owned
    group by all
    having count(*) > 1
)

select owned.a_key, owned.b_key, owned.relationship_type, owned.owner_key
from owned
semi join owners_with_several using (owner_key, relationship_type)
inner join work.live_entities as others on owned.other_key = others.entity_key
qualify row_number() over (
    partition by owned.owner_key, owned.relationship_type
    order by
        owned.is_primary desc nulls last,
        owned.interaction_score desc nulls last,
        owned.last_interaction_at desc nulls last,
        owned.last_updated_at desc nulls last,
        coalesce(others.natural_id, others.entity_id) asc
) > 1
