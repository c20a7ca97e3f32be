/*
creates: view matches
about: Each link that matching made, with its score and evidence. It is empty unless an entity type has `match`.
grain: link between two identifiers
layer: resolution
key: [entity_type, identifier_type_a, identifier_value_a, identifier_type_b, identifier_value_b]
columns:
  entity_type: varchar, The kind of entity.
  entity_id: varchar, The entity that both ends are now part of.
  identifier_type_a: varchar, The type of one side's strongest identifier.
  identifier_value_a: varchar, Its value.
  identifier_type_b: varchar, The type of the other side's strongest identifier.
  identifier_value_b: varchar, Its value.
  score: double, How sure the match is, from 0 to 1.
  evidence: varchar, A JSON list of what each field added to the score or took from it.
*/
select
    one.entity_type,
    live_entities.entity_id,
    one.identifier_type as identifier_type_a,
    one.identifier_value as identifier_value_a,
    other.identifier_type as identifier_type_b,
    other.identifier_value as identifier_value_b,
    pairs.score,
    pairs.evidence
from work.scored_pairs as pairs
inner join work.identifiers as one on pairs.a_key = one.identifier_key
inner join work.identifiers as other on pairs.b_key = other.identifier_key
inner join work.identifier_entities on pairs.a_key = identifier_entities.identifier_key
inner join work.live_entities on identifier_entities.entity_key = live_entities.entity_key
where pairs.is_match
