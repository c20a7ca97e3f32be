/*
creates: table work.names
asset: entity_identifiers_edges
about: >
  The names that people's records have had, by the record's anchor. `named_key` is the identifier that the trait
  named. Where several people may use that identifier, the trait's event tells whose name it is.
grain: anchor, named identifier and name
replaces: in_scope(identifier_key, scope.regrouped)
columns:
  identifier_key: bigint
  named_key: bigint
  name: varchar
*/
with name_rows as not materialized (
    select identifier_key, record_key, event_id, occurred_at, trait_name, trait_value
    from work.trait_rows
    where is_name_trait(trait_name) and trait_value != '' and in_scope(identifier_key, scope.named)
),

name_parts as (
    select
        identifier_key,
        record_key,
        event_id,
        max(case when trait_name = 'first_name' then trait_value end) as first_name,
        max(case when trait_name = 'last_name' then trait_value end) as last_name
    from name_rows
    where trait_name in ('first_name', 'last_name')
    group by identifier_key, record_key, event_id, occurred_at
),

whole_names as materialized (
    select identifier_key, case when record_key is null then event_id end as event_id, trait_value as name
    from name_rows
    where trait_name not in ('first_name', 'last_name')

    union all

    -- The comma marks a lone word as a given name.
    select
        identifier_key,
        case when record_key is null then event_id end,
        coalesce(first_name || ' ' || last_name, ', ' || first_name)
    from name_parts
    where first_name is not null
),

-- The identifiers that several people may use. Any other goes with its only anchor, so its name can stay on it.
ambiguous as (
    select identifier_key
    from work.record_links
    inner join work.identifiers using (identifier_key)
    where identifier_key in (select whole_names.identifier_key from whole_names where whole_names.event_id is not null)
    group by identifier_key, identifiers.strength
    having count(*) > 1 or identifiers.strength = 'weak'

    union all

    select unnest([anchor_key, identifier_key]) from work.variant_links where kind = 'spelling'
),

uses as (
    select record_key, identifier_key, event_id
    from work.record_rows
    semi join ambiguous using (identifier_key)
    semi join whole_names using (identifier_key, event_id)
),

use_anchors as (
    select
        uses.identifier_key,
        uses.event_id,
        arg_min(members.identifier_key, (identifiers.rank, identifiers.identifier_value)) as anchor_key
    from uses
    inner join work.identifier_rows as members on uses.record_key = members.record_key
    inner join work.identifiers on members.identifier_key = identifiers.identifier_key
    group by uses.identifier_key, uses.event_id, uses.record_key
),

event_anchors as (
    select identifier_key, event_id, min(anchor_key) as anchor_key
    from use_anchors
    group by identifier_key, event_id
    having min(anchor_key) = max(anchor_key)
),

anchored as (
    select
        coalesce(event_anchors.anchor_key, whole_names.identifier_key) as identifier_key,
        whole_names.identifier_key as named_key,
        whole_names.name
    from whole_names
    left join event_anchors using (identifier_key, event_id)
)

select distinct identifier_key, anchored.named_key, anchored.name
from anchored
inner join work.identifiers using (identifier_key)
where identifiers.entity_type = 'person' and in_scope(identifier_key, scope.regrouped)
