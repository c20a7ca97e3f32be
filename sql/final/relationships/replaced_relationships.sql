/*
creates: table work.replaced_relationships
asset: relationships
about: Relationships of an exclusive type that a newer one has ended.
grain: pair and relationship type
key: [a_key, b_key, relationship_type]
columns:
  a_key: bigint
  b_key: bigint
  relationship_type: label
*/
select declared.a_key, declared.b_key, declared.relationship_type
from work.declared_relationships as declared
inner join work.relationship_rules as rules on declared.relationship_type = rules.relationship_type
inner join work.inputs on declared.input_key = inputs.input_key
inner join work.live_entities as rivals
    on case rules.exclusive when 'a' then declared.b_key else declared.a_key end = rivals.entity_key
where rules.exclusive is not null and declared.last_confirmed_at is not null and declared.a_key != declared.b_key
qualify row_number() over (
    partition by declared.relationship_type, case rules.exclusive when 'a' then declared.a_key else declared.b_key end
    order by
        declared.last_confirmed_at desc,
        declared.is_active desc,
        inputs.precedence desc,
        coalesce(rivals.natural_id, rivals.entity_id) desc
) > 1
