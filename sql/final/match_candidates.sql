/*
creates: view match_candidates
about: The pairs of entities that may be one, left for review. It is empty unless an entity type has `match`.
grain: pair of entities
layer: resolution
key: [entity_a_id, entity_b_id]
columns:
  entity_type: varchar, The kind of entity.
  entity_a_id: varchar, One of the two.
  entity_b_id: varchar, The other.
  score: double, How likely they are to be one, from 0 to 1.
  evidence: varchar, A JSON list of what each field added to the score or took from it.
  identifier_type_a: varchar, The type of the first one's strongest identifier, for a line in `overrides.csv`.
  identifier_value_a: varchar, Its value.
  identifier_type_b: varchar, The type of the other's strongest identifier.
  identifier_value_b: varchar, Its value.
*/
with ends as (
    select
        identifier_key,
        identifiers.entity_type,
        identifiers.identifier_type,
        identifiers.identifier_value,
        live_entities.entity_id
    from work.identifiers
    inner join work.identifier_entities using (identifier_key)
    inner join work.live_entities using (entity_key)
    where identifier_key in (
        select a_key from work.scored_pairs where not is_match
        union all
        select b_key from work.scored_pairs where not is_match
    )
)

select
    one.entity_type,
    one.entity_id as entity_a_id,
    other.entity_id as entity_b_id,
    pairs.score,
    pairs.evidence,
    one.identifier_type as identifier_type_a,
    one.identifier_value as identifier_value_a,
    other.identifier_type as identifier_type_b,
    other.identifier_value as identifier_value_b
from work.scored_pairs as pairs
inner join ends as one on pairs.a_key = one.identifier_key
inner join ends as other on pairs.b_key = other.identifier_key
where not pairs.is_match
