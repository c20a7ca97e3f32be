/*
creates: table work.live_entities
asset: resolved_{type}_identifiers
about: >
  Each entity's lasting id. It is a former id if one leads to the entity, or else a hash of the least identifier.
  `natural_id` holds that hash when the id is something else, so that ties can be broken regardless of earlier runs.
grain: entity
key: [entity_key]
unique: [entity_id]
replaces: in_scope(entity_key, scope.affected)
# A purged key may be given out again, so no id may go on remembering it.
purges_cells:
  founder_key: founder_key in (select identifier_key from scratch.purged_identifiers)
columns:
  entity_key: bigint
  entity_id: varchar
  entity_type: label
  natural_id: sparse
  founder_key: bigint
  born_run: integer
  first_seen_at: timestamp
  last_seen_at: timestamp
*/
with named as (
    select
        entity_summaries.*,
        case
            when id_candidates.entity_id is not null then id_candidates.entity_id
            when taken_ids.entity_id is null then entity_summaries.natural_id
            else
                entity_summaries.prefix
                || md5(entity_summaries.least_identifier || chr(1) || cast(this_run.run_id as varchar))
        end as entity_id,
        case when id_candidates.has_rivals then id_candidates.founder_key end as founder_key,
        coalesce(id_candidates.born_run, this_run.run_id) as born_run
    from scratch.entity_summaries
    cross join work.this_run
    left join scratch.id_candidates on entity_summaries.entity_key = id_candidates.entity_key and id_candidates.is_kept
    left join scratch.taken_ids on entity_summaries.natural_id = taken_ids.entity_id
)

select
    entity_key,
    entity_id,
    entity_type,
    nullif(natural_id, entity_id) as natural_id,
    founder_key,
    born_run,
    first_seen_at,
    last_seen_at
from named
