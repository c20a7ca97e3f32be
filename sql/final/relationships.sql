/*
creates: view relationships
about: How entities of any type relate, as the sources declare it.
grain: entity a, entity b and relationship type
key: [relationship_id]
partitioned_by: entity_a_type
checked_on: >-
  work.declared_relationships
  where in_scope(a_key, scope.affected) or in_scope(b_key, scope.affected)
references: {entity_a_id: work.live_entities.entity_id, entity_b_id: work.live_entities.entity_id}
columns:
  relationship_id: varchar, A hash of the two ids and the type.
  entity_a_id: varchar, The entity at end a.
  entity_a_type: varchar, Its kind.
  entity_a_role: varchar, Its role in the newest declaration.
  entity_b_id: varchar, The entity at end b.
  entity_b_type: varchar, Its kind.
  entity_b_role: varchar, Its role in the newest declaration.
  relationship_type: varchar, Such as `advisor_client`.
  relationship_direction: varchar, One of `a_to_b`, `b_to_a` and `bidirectional`.
  is_primary: boolean, As declared, or else true for the owner's strongest active relationship of the type.
  is_active: boolean, False once a declaration, a snapshot or a newer exclusive relationship has ended it.
  interaction_score: float, The weights of the events that both took part in, decayed by age.
  email_interactions: integer, How many of those events are of type `email`.
  meeting_interactions: integer, How many are of type `meeting` or `calendar_event`.
  total_interactions: integer, How many there are in all.
  first_interaction_at: timestamp, The oldest of them.
  last_interaction_at: timestamp, The newest of them.
  established_at: timestamp, The first declaration.
  last_updated_at: timestamp, The newest declaration, or the snapshot that ended it.
  primary_source: varchar, The source of the newest declaration.
  _last_calculated: timestamp, When the last build started.
*/
select
    'rel_' || md5(end_a.entity_id || '-' || end_b.entity_id || '-' || scored.relationship_type) as relationship_id,
    end_a.entity_id as entity_a_id,
    end_a.entity_type as entity_a_type,
    scored.entity_a_role,
    end_b.entity_id as entity_b_id,
    end_b.entity_type as entity_b_type,
    scored.entity_b_role,
    scored.relationship_type,
    scored.relationship_direction,
    scored.is_active and coalesce(scored.is_primary, outranked.a_key is null) as is_primary,
    scored.is_active,
    cast(scored.interaction_score as float) as interaction_score,
    scored.email_interactions,
    scored.meeting_interactions,
    scored.total_interactions,
    scored.first_interaction_at,
    scored.last_interaction_at,
    scored.established_at,
    scored.last_updated_at,
    scored.source as primary_source,
    this_run.started_at as _last_calculated
from work.scored_relationships as scored
cross join work.this_run
inner join work.live_entities as end_a on scored.a_key = end_a.entity_key
inner join work.live_entities as end_b on scored.b_key = end_b.entity_key
left join work.outranked_relationships as outranked
    on
        scored.a_key = outranked.a_key
        and scored.b_key = outranked.b_key
        and scored.relationship_type = outranked.relationship_type
