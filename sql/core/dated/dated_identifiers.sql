/*
creates: view work.dated_identifiers
asset: entity_identifiers
about: Identifier rows, taking their event's time if they have none. The union lets dated rows skip the join.
grain: usable identifier row
*/
select * from work.identifier_rows where occurred_at is not null

union all

select undated.* exclude (occurred_at), event_times.occurred_at
from work.identifier_rows as undated
left join work.event_times on undated.event_id = event_times.event_id
where undated.occurred_at is null
