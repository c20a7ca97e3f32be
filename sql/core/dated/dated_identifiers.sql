/*
creates: view work.dated_identifiers
asset: entity_identifiers
about: Identifier rows, taking their event's time if they have none. The union lets dated rows skip the join.
grain: usable identifier row
*/
select identifier_rows.*
from work.identifier_rows
anti join work.wrong_guesses on identifier_rows.identifier_key = wrong_guesses.identifier_key
where identifier_rows.occurred_at is not null

union all

select undated.* replace (event_times.occurred_at as occurred_at)
from work.identifier_rows as undated
anti join work.wrong_guesses on undated.identifier_key = wrong_guesses.identifier_key
left join work.event_times on undated.event_id = event_times.event_id
where undated.occurred_at is null
