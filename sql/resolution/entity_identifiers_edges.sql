/*
creates: view entity_identifiers_edges
about: >
  The links that records and variant spellings make, without shared identifiers. Those then refused are in
  `identity_conflicts`.
grain: anchor and linked identifier
key: [entity_type, identifier_type_a, identifier_value_a, identifier_type_b, identifier_value_b]
checked_on: work.record_links where in_scope(identifier_key, scope.affected)
columns:
  entity_type: varchar, The kind of entity.
  identifier_type_a: varchar, The type of the anchor, which is the stronger end.
  identifier_value_a: varchar, The anchor's value.
  identifier_type_b: varchar, The type of the weaker end.
  identifier_value_b: varchar, The weaker end's value.
  first_seen_at: timestamp, When a record first made the link.
*/
select
    anchors.entity_type,
    anchors.identifier_type as identifier_type_a,
    anchors.identifier_value as identifier_value_a,
    linked.identifier_type as identifier_type_b,
    linked.identifier_value as identifier_value_b,
    min(links.first_seen_at) as first_seen_at
from work.links
inner join work.identifiers as anchors on links.anchor_key = anchors.identifier_key
inner join work.identifiers as linked on links.identifier_key = linked.identifier_key
group by all
