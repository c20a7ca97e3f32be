/*
creates: table scratch.catalog_changes
asset: catalog.entity
about: The catalog rows that this run inserts, updates or deletes.
grain: artifact that changed
*/
with migration as (
    select
        coalesce(max(migration_id), 0) + 1 as migration_id,
        coalesce(max(last_entity_id), 0) as last_entity_id
    from previous.migration as migrations
),

compared as (
    select
        listed.entity_id,
        listed.insert_date,
        listed.migration_insert_id,
        artifacts.name,
        artifacts.description,
        artifacts.business_description,
        artifacts.type,
        artifacts.source,
        case when listed.entity_id is null then 'insert' when artifacts.name is null then 'delete' else 'update' end
            as action
    from scratch.artifacts
    full join previous.entity as listed on artifacts.name = listed.name and artifacts.source = listed.source
    where
        artifacts.type is distinct from listed.type
        or artifacts.description is distinct from listed.description
        or artifacts.business_description is distinct from listed.business_description
)

select
    compared.* exclude (entity_id),
    cast(coalesce(
        compared.entity_id,
        migration.last_entity_id
        + row_number() over (partition by compared.action order by compared.source, compared.name)
    ) as integer) as entity_id,
    migration.migration_id,
    migration.last_entity_id,
    this_run.run_id,
    cast(this_run.started_at as timestamp with time zone) as applied_at
from compared
cross join migration
cross join work.this_run
