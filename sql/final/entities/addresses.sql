/*
creates: view ephemeral.addresses
asset: entities
about: >
  The emails, phones and domains on each entity's records. Of one type, the entity's default for that column is
  one that is not deleted, then the most recently seen, then the one from the later file.
grain: entity and identifier
*/
with members as not materialized (
    select entity_key, identifier_key, last_seen_at
    from work.identifier_entities
    where in_scope(entity_key, scope.entities)
),

separated as (
    select a_key as identifier_key from work.override_links where action = 'separate'
    union all
    select b_key from work.override_links where action = 'separate'
),

-- Only one of a couple can hold their email in the id map, but it is on the records of both.
held_by_another as (
    select members.entity_key, links.identifier_key, links.last_seen_at
    from work.refused_links
    inner join work.record_links as links using (anchor_key, identifier_key)
    inner join members on links.anchor_key = members.identifier_key
    anti join separated on links.identifier_key = separated.identifier_key and refused_links.rule = 'override'
    where refused_links.rule != 'lost_value'
),

on_records as (
    select entity_key, identifier_key, last_seen_at from members
    union all
    select entity_key, identifier_key, last_seen_at from held_by_another
),

only_deleted as (
    select mentions.identifier_key
    from work.identifier_rows as mentions
    left join work.deleted_records
        on
            mentions.identifier_key = deleted_records.identifier_key
            and mentions.record_key = deleted_records.record_key
            and mentions.source = deleted_records.source
    where mentions.identifier_key in (select deleted.identifier_key from work.deleted_records as deleted)
    group by mentions.identifier_key
    having count(deleted_records.deleted_at) = count(*)
),

undated as (
    select mentions.identifier_key, max(inputs.precedence) as precedence
    from work.identifier_rows as mentions
    inner join work.inputs using (input_key)
    semi join on_records on mentions.identifier_key = on_records.identifier_key and on_records.last_seen_at is null
    where mentions.occurred_at is null and inputs.precedence > 0
    group by mentions.identifier_key
)

select
    on_records.entity_key,
    identifiers.identifier_type,
    identifiers.identifier_value,
    only_deleted.identifier_key is null as is_kept,
    coalesce(on_records.last_seen_at, timestamp '0001-01-01') as seen_at,
    coalesce(undated.precedence, 0) as precedence
from on_records
inner join work.identifiers on on_records.identifier_key = identifiers.identifier_key
left join only_deleted on on_records.identifier_key = only_deleted.identifier_key
left join undated on on_records.identifier_key = undated.identifier_key
where identifiers.is_email or identifiers.identifier_type in ('email', 'phone', 'domain')
