/*
creates: table scope.pairs
about: The related pairs whose score may have changed.
grain: pair
columns:
  a_key: bigint
  b_key: bigint
*/
with participants as (
    select entity_key
    from work.identifier_entities
    semi join scratch.involved_identifiers using (identifier_key)
),

-- An identifier that changed hands brings its past events with it.
moves as (
    select identifier_key, entity_key
    from changes.identifier_entities
    group by all
    having count(*) = 1
),

reanchored as (
    select unnest([identifier_key, anchor_key]) as identifier_key from changes.record_anchors
    union all
    select unnest([identifier_key, anchor_key]) from changes.event_holders
),

regrouped as (
    select entity_key from moves
    union all
    select entity_key from work.identifier_entities semi join reanchored using (identifier_key)
),

new_or_gone as (
    select a_key, b_key
    from changes.declared_relationships
    group by a_key, b_key, relationship_type
    having count(*) = 1
)

select a_key, b_key
from work.declared_relationships
where
    $is_scoring
    and (
        (a_key in (select entity_key from participants) and b_key in (select entity_key from participants))
        or a_key in (select entity_key from regrouped)
        or b_key in (select entity_key from regrouped)
    )

union

select a_key, b_key from new_or_gone
