/*
creates: table work.inactive_entities
asset: entities
about: >
  The entities whose records are all deleted, or missing from the newest snapshot. Rows that only cite such a record in
  its own source, as its past events do, do not keep it active.
grain: entity
key: [entity_key]
replaces: in_scope(entity_key, scope.affected)
columns:
  entity_key: bigint
*/
with ended as materialized (
    select identifier_key, source from work.deleted_records where in_scope(identifier_key, scope.affected)
    union
    select mentions.identifier_key, mentions.source
    from work.identifier_rows as mentions
    inner join work.inputs using (input_key)
    where $has_snapshots and inputs.next_snapshot_at is not null and in_scope(mentions.identifier_key, scope.affected)
),

-- An entity with a winning trait has a live record, so it need not be looked at.
candidates as (
    select entity_key
    from work.identifier_entities
    semi join ended using (identifier_key)
    anti join work.winning_traits using (entity_key)
),

members as (
    select identifier_key, entity_key from work.identifier_entities semi join candidates using (entity_key)
)

select members.entity_key
from work.identifier_rows as mentions
inner join members on mentions.identifier_key = members.identifier_key
anti join work.record_anchors
    on mentions.identifier_key = record_anchors.identifier_key and mentions.record_key = record_anchors.record_key
inner join work.inputs on mentions.input_key = inputs.input_key
left join ended on mentions.identifier_key = ended.identifier_key and mentions.source = ended.source
left join work.deleted_records
    on
        mentions.identifier_key = deleted_records.identifier_key
        and mentions.record_key is not distinct from deleted_records.record_key
        and mentions.source = deleted_records.source
group by members.entity_key
having bool_and(
    deleted_records.deleted_at is not null
    or inputs.next_snapshot_at is not null
    or (inputs.snapshot_at is null and mentions.is_deleted is null and ended.identifier_key is not null)
)
