/*
creates: table entities
about: One row per real thing, with a column for every trait that any source or model gives.
grain: entity
key: [entity_id]
replaces: in_scope(entity_id, scope.entity_ids)
has_more_columns: true
columns:
  entity_id: varchar, The lasting id.
  entity_type: varchar, The kind of entity.
  name: varchar, A trait.
  is_active: boolean, A trait; true by default.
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
  primary_source: varchar, The source that saw it first.
*/
with chosen as not materialized (
    select entity_key, entity_id, entity_type, first_seen_at, last_seen_at
    from work.live_entities
    where in_scope(entity_key, scope.entities)
),

members as not materialized (
    select entity_key, identifier_key, last_seen_at
    from work.identifier_entities
    where in_scope(entity_key, scope.entities)
),

computed as (
    select chosen.entity_key, computed_traits.trait_name, computed_traits.trait_value
    from computed_traits
    inner join chosen using (entity_id)
),

trait_values as (
    select entity_key, trait_name, trait_value from computed
    union all
    select entity_key, trait_name, trait_value
    from work.winning_traits
    anti join computed using (entity_key, trait_name)
    where in_scope(entity_key, scope.entities)
),

traits as (
    select * from trait_values pivot (max(trait_value) for trait_name in ($pivoted_traits))  -- noqa: PRS
),

addresses as (
    select
        members.entity_key,
        identifiers.identifier_type,
        identifiers.identifier_value,
        coalesce(members.last_seen_at, timestamp '0001-01-01') as seen_at
    from members
    inner join work.identifiers using (identifier_key)
    where identifiers.is_email or identifiers.identifier_type in ('email', 'phone', 'domain')
),

contacts as (
    select
        entity_key,
        arg_max(identifier_value, (seen_at, identifier_value)) filter (where identifier_type = 'email') as email,
        arg_max(identifier_value, (seen_at, identifier_value)) filter (where identifier_type = 'phone') as phone,
        arg_max(identifier_value, (seen_at, identifier_value)) filter (where identifier_type = 'domain') as domain,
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

-- A variable named after a trait stands for its value, or for null if no entity has that trait.
select
    chosen.entity_id,
    chosen.entity_type,
    $name as name,
    coalesce($is_active, true) as is_active,
    coalesce($email, contacts.email) as email,
    coalesce($phone, contacts.phone) as phone,
    coalesce($domain, contacts.domain) as domain,
    coalesce(
        $internal,
        contacts.is_internal
        or regexp_matches(lower($email), $internal_address)
        or regexp_matches(lower($domain), $internal_address),
        false
    ) as internal,
    $title as title,
    $timezone as timezone,
    $company_size as company_size,
    $industry as industry,
    $task_status as task_status,
    $task_priority as task_priority,
    $task_due_date as task_due_date,
    $contract_value as contract_value,
    $contract_start_date as contract_start_date,
    $contract_end_date as contract_end_date,
    $address as address,
    $city as city,
    $state as state,
    $country as country,
    $product_category as product_category,
    $product_version as product_version,
    chosen.first_seen_at,
    chosen.last_seen_at as last_updated_at,
    origins.primary_source
    $other_traits
from chosen
inner join origins using (entity_key)
left join traits using (entity_key)
left join contacts using (entity_key)
