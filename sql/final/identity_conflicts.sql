/*
creates: view identity_conflicts
about: Every shared identifier and refused link, with the rule that fired.
grain: shared identifier or refused link
key: [entity_type, identifier_type, identifier_value, other_identifier_type, other_identifier_value]
warn_by: rule
columns:
  entity_type: varchar, The kind of entity.
  rule: varchar, One of `shared_identifier`, `key_conflict`, `weak_link`, `name_conflict`, `lost_value`, `subdomain`,
    `limit` and `override`.
  identifier_type: varchar, The type of the shared identifier, or of the link's weaker end.
  identifier_value: varchar, Its value.
  entity_id: varchar, The entity that holds it.
  other_identifier_type: varchar, For a link, the type of its anchor.
  other_identifier_value: varchar, The anchor's value.
  other_entity_id: varchar, The entity that holds the anchor.
  conflicting_type: varchar, The identifier type that the rule fired on.
  linked_count: bigint, For a shared identifier, how many values of that type it links to.
*/
with conflicts as (
    select
        'shared_identifier' as rule,
        identifier_key,
        null as anchor_key,
        linked_type as conflicting_type,
        linked_count
    from work.shared_identifiers
    union all
    select rule, identifier_key, anchor_key, conflicting_type, null
    from work.refused_links
),

with_entities as (
    select
        identifiers.identifier_key,
        identifiers.entity_type,
        identifiers.identifier_type,
        identifiers.identifier_value,
        live_entities.entity_id
    from work.identifiers
    inner join work.identifier_entities using (identifier_key)
    inner join work.live_entities using (entity_key)
    where identifier_key in (select identifier_key from conflicts union all select anchor_key from conflicts)
)

select
    subjects.entity_type,
    conflicts.rule,
    subjects.identifier_type,
    subjects.identifier_value,
    subjects.entity_id,
    anchors.identifier_type as other_identifier_type,
    anchors.identifier_value as other_identifier_value,
    anchors.entity_id as other_entity_id,
    conflicts.conflicting_type,
    conflicts.linked_count
from conflicts
inner join with_entities as subjects on conflicts.identifier_key = subjects.identifier_key
left join with_entities as anchors on conflicts.anchor_key = anchors.identifier_key
-- A match may have joined the two ends after all.
where subjects.entity_id is distinct from anchors.entity_id
