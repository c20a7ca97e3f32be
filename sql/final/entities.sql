/*
creates: table entities
about: One row per real thing, with a column for every trait that any source or model gives.
grain: entity
key: [entity_id]
replaces: in_scope(entity_id, scope.entity_ids)
has_more_columns: true
columns:
  entity_id: varchar, The lasting id.
  entity_type: label, The kind of entity.
  name: varchar, A trait.
  is_active: boolean, A trait; by default true unless all its records are deleted or gone from a snapshot.
  email: varchar, A trait; by default the email seen most recently.
  phone: varchar, A trait; by default the phone seen most recently.
  domain: varchar, A trait; by default the domain seen most recently.
  internal: boolean, A trait; by default true if an email or domain is in `internal_domains`.
  title: varchar, A trait of people.
  timezone: varchar, A trait of people.
  company_size: varchar, A trait of groups.
  industry: varchar, A trait of groups.
  task_status: varchar, A trait of tasks.
  task_priority: varchar, A trait of tasks.
  task_due_date: date, A trait of tasks.
  contract_value: numeric, A trait of contracts.
  contract_start_date: date, A trait of contracts.
  contract_end_date: date, A trait of contracts.
  address: varchar, A trait of locations.
  city: varchar, A trait of locations.
  state: varchar, A trait of locations.
  country: varchar, A trait of locations.
  product_category: varchar, A trait of products.
  product_version: varchar, A trait of products.
  first_seen_at: timestamp, When a source first named the entity.
  last_updated_at: timestamp, When a source last named it.
  primary_source: label, The source that saw it first.
*/
with chosen as not materialized (
    select entity_key, entity_id, entity_type, first_seen_at, last_seen_at
    from work.live_entities
    where in_scope(entity_key, scope.entities)
),

members as not materialized (
    select entity_key, identifier_key from work.identifier_entities where in_scope(entity_key, scope.entities)
),

addresses as (
    select
        entity_key,
        identifier_type,
        identifier_value,
        struct_pack(is_kept := is_kept, seen_at := seen_at, precedence := precedence, value := identifier_value)
            as address
    from ephemeral.addresses
),

contacts as (
    select
        entity_key,
        max(address) filter (where identifier_type = 'email') as email,
        max(address) filter (where identifier_type = 'phone') as phone,
        max(address) filter (where identifier_type = 'domain') as domain,
        bool_or(regexp_matches(identifier_value, $internal_address)) as is_internal
    from addresses
    group by entity_key
),

origins as (
    select
        members.entity_key,
        arg_min(sightings.source, (
            coalesce(sightings.first_seen_at, timestamp '9999-12-31'),
            coalesce(sources.position, 1000000),
            sightings.source
        )) as primary_source
    from members
    inner join work.sightings using (identifier_key)
    left join work.sources using (source)
    group by members.entity_key
)

select
    chosen.entity_id,
    chosen.entity_type,
    traits.name,
    coalesce(traits.is_active, inactive.entity_key is null) as is_active,
    coalesce(traits.email, contacts.email.value) as email,
    coalesce(traits.phone, contacts.phone.value) as phone,
    coalesce(traits.domain, contacts.domain.value) as domain,
    coalesce(
        traits.internal,
        contacts.is_internal
        or regexp_matches(lower(traits.email), $internal_address)
        or regexp_matches(lower(traits.domain), $internal_address),
        false
    ) as internal,
    traits.title,
    traits.timezone,
    traits.company_size,
    traits.industry,
    traits.task_status,
    traits.task_priority,
    traits.task_due_date,
    traits.contract_value,
    traits.contract_start_date,
    traits.contract_end_date,
    traits.address,
    traits.city,
    traits.state,
    traits.country,
    traits.product_category,
    traits.product_version,
    chosen.first_seen_at,
    chosen.last_seen_at as last_updated_at,
    origins.primary_source,
    traits.* exclude (
        "entity key", name, is_active, email, phone, domain, internal, title, timezone, company_size, industry,
        task_status, task_priority, task_due_date, contract_value, contract_start_date, contract_end_date,
        address, city, state, country, product_category, product_version
    )
from chosen
inner join origins using (entity_key)
left join contacts using (entity_key)
left join work.inactive_entities as inactive on chosen.entity_key = inactive.entity_key
left join ephemeral.trait_columns as traits on chosen.entity_key = traits."entity key"
