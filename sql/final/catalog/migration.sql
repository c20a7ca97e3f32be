/*
creates: table catalog.migration
layer: catalog
about: The runs that changed `catalog.entity`.
grain: change to the catalog
key: [migration_id]
constraints: [primary key (migration_id)]
partitioned_by: null
kind: log
columns:
  migration_id: integer, Counts up from 1.
  run_id: integer, The run that made it, as in `resolution_log`.
  applied_at: timestamp with time zone, When that run started.
  inserted_count: integer, How many artifacts were new.
  updated_count: integer, How many had a new type or description.
  deleted_count: integer, How many were gone.
  last_entity_id: integer, The highest id given out so far.
*/
select
    migration_id,
    run_id,
    applied_at,
    cast(count(*) filter (where action = 'insert') as integer) as inserted_count,
    cast(count(*) filter (where action = 'update') as integer) as updated_count,
    cast(count(*) filter (where action = 'delete') as integer) as deleted_count,
    greatest(last_entity_id, max(entity_id)) as last_entity_id
from scratch.catalog_changes
group by migration_id, run_id, applied_at, catalog_changes.last_entity_id
