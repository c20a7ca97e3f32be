/*
creates: table scope.affected
about: >
  Every identifier whose entity a change could alter. Without matching, those are the regrouped ones. With it, they
  include all that shared an entity with one of those, or with an end of a match that came or went.
grain: identifier
columns:
  identifier_key: bigint
*/
with reached as (
    select identifier_key from scope.regrouped
    union all
    select a_key from changes.match_links
    union all
    select b_key from changes.match_links
),

reached_entities as (
    select entity_key
    from previous.identifier_entities
    semi join reached using (identifier_key)
)

select identifier_key from scope.regrouped
union
select identifier_key
from previous.identifier_entities
semi join reached_entities using (entity_key)
where $has_matching
