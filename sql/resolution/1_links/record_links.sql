/*
creates: table work.record_links
asset: entity_identifiers_edges
about: A record's strongest identifier is its anchor, and each other one links to it.
grain: anchor and identifier
key: [anchor_key, identifier_key]
replaces: in_scope(identifier_key, scope.identifiers)
columns:
  anchor_key: bigint
  identifier_key: bigint
  first_seen_at: timestamp
  last_seen_at: timestamp
*/
with anchors as (
    select
        members.set_key,
        -- Sorts as the pair (rank, value) does, and faster.
        arg_min(identifier_key, identifiers.rank || chr(1) || identifiers.identifier_value) as anchor_key
    from scratch.record_members as members
    inner join work.identifiers using (identifier_key)
    group by members.set_key
)

select
    anchors.anchor_key,
    members.identifier_key,
    min(members.first_seen_at) as first_seen_at,
    max(members.last_seen_at) as last_seen_at
from scratch.record_members as members
inner join anchors using (set_key)
where
    members.identifier_key != anchors.anchor_key
    and in_scope(members.identifier_key, scope.identifiers)
group by all
