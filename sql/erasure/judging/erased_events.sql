/*
creates: table scratch.erased_events
about: >
  The events that an erased entity had a part in. One goes whole unless another entity of the same type took part, or
  a person did: a company beside a buyer does not keep an order, but a buyer beside a company does.
grain: event
*/
with touched as (
    select distinct erased_parts.event_id, met.entity_type
    from scratch.erased_parts
    inner join ephemeral.met_identifiers as met using (identifier_key)
),

other_parts as (
    select event_id, identifier_key
    from scratch.judged_identifier_rows
    semi join touched using (event_id)
    anti join scratch.outdated_deliveries using (event_id, input_key)
    where not is_erased
),

others as (
    select distinct other_parts.event_id, met.entity_type
    from other_parts
    inner join ephemeral.met_identifiers as met using (identifier_key)
),

shared as (
    select distinct touched.event_id, touched.entity_type
    from touched
    inner join others on touched.event_id = others.event_id
    where others.entity_type = touched.entity_type or others.entity_type = 'person'
),

-- Others' rows may have borrowed the time of an event that goes.
times as (
    select event_id, max(occurred_at) as occurred_at
    from scratch.unscreened_event_rows
    semi join touched using (event_id)
    group by event_id
)

select event_id, bool_or(shared.event_id is null) as is_whole, max(times.occurred_at) as occurred_at
from touched
left join shared using (event_id, entity_type)
left join times using (event_id)
group by event_id
