/*
creates: table catalog.entity
layer: catalog
about: Every file that the sources read and every result table. Here an entity is a data artifact.
grain: artifact
key: [entity_id]
references: {type: catalog.constraint_entity_type}
constraints:
  - primary key (entity_id)
  - unique (name, source)
  - foreign key (type) references catalog.constraint_entity_type (type)
nullable: [description, business_description, update_date, migration_insert_id, migration_update_id]
partitioned_by: null
replaces: entity_id in (select entity_id from scratch.catalog_changes)
columns:
  entity_id: integer, Kept from run to run, and never given to another artifact.
  name: varchar, A file's path in the project, or a table's name.
  description: varchar, How a file is read, or what one row of a table stands for.
  business_description: varchar, What it holds.
  type: varchar, One of `catalog.constraint_entity_type`.
  source: varchar, The source that it belongs to, or `nexus` for a result table.
  insert_date: timestamp with time zone, When the row was inserted.
  update_date: timestamp with time zone, When it was last updated, if ever.
  migration_insert_id: integer, The migration that inserted it.
  migration_update_id: integer, The migration that last updated it, if any.
*/
select
    entity_id,
    name,
    description,
    business_description,
    type,
    source,
    coalesce(insert_date, applied_at) as insert_date,
    case when action = 'update' then applied_at end as update_date,
    coalesce(migration_insert_id, migration_id) as migration_insert_id,
    case when action = 'update' then migration_id end as migration_update_id
from scratch.catalog_changes
where action != 'delete'
