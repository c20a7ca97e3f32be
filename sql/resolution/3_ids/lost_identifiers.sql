/*
creates: table work.lost_identifiers
asset: resolved_{type}_identifiers
about: >
  The identifiers that an id once had and no longer has, except weak ones. `refused_successors` needs them to tell
  whether an entity is the one that the id stood for.
grain: id and identifier
key: [entity_id, identifier_key]
replaces: entity_id in (select entity_id from scratch.previous_ids)
purges: >-
  entity_id in (select entity_id from scratch.purged_ids)
  or identifier_key in (select identifier_key from scratch.purged_identifiers)
columns:
  entity_id: varchar
  identifier_key: bigint
*/
with ever_held as (
    select entity_id, identifier_key, entity_key
    from scratch.previous_members

    union all

    select entity_id, identifier_key, entity_key
    from scratch.previous_losses
    left join work.identifier_entities using (identifier_key)
),

kept as (
    select entity_id, entity_key from scratch.id_candidates where is_kept
)

select distinct ever_held.entity_id, identifier_key
from ever_held
anti join kept using (entity_id, entity_key)
inner join work.identifiers using (identifier_key)
where identifiers.strength != 'weak'
