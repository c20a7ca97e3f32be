/*
creates: table scope.owners
about: >
  The entities whose strongest relationship may have changed. Decay lowers all scores alike, so time alone changes
  none.
grain: entity
columns:
  entity_key: bigint
*/
with changed_pairs as (
    select a_key, b_key from changes.declared_relationships
    union all
    select a_key, b_key from changes.replaced_relationships
    union all
    select a_key, b_key from scope.pairs
    union all
    -- An entity's least identifier breaks ties between its relationships and others'.
    select a_key, b_key
    from work.declared_relationships
    where
        a_key in (select entity_key from changes.live_entities)
        or b_key in (select entity_key from changes.live_entities)
)

select a_key as entity_key from changed_pairs
union
select b_key from changed_pairs
