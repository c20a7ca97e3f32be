/*
creates: view entity_trait_history
about: The observed value that each trait had at any time, by its rule, for entities as they are resolved now.
grain: entity, trait and period
key: [entity_id, trait_name, valid_from]
checked_on: work.trait_rows where in_scope(identifier_key, scope.affected)
columns:
  entity_id: varchar, The entity's lasting id.
  entity_type: varchar, The kind of entity.
  trait_name: varchar, In lower case, with `_` for spaces.
  trait_value: varchar, The value, as text.
  source: varchar, The source that gave it when the period began.
  valid_from: timestamp, When the value began to win; null if it is undated.
  valid_to: timestamp, When another won or a snapshot lacked it; null if it still wins.
  is_current: boolean, True for the value in `resolved_entity_traits`.
*/
with value_changes as (
    select entity_id, trait_name, trait_value, source, moment
    from work.trait_timeline
    qualify trait_value is distinct from lag(trait_value) over (partition by entity_id, trait_name order by moment)
),

periods as (
    select
        entity_id,
        trait_name,
        trait_value,
        source,
        nullif(moment, timestamp '0001-01-01') as valid_from,
        lead(moment) over (partition by entity_id, trait_name order by moment) as valid_to
    from value_changes
)

select
    periods.entity_id,
    live_entities.entity_type,
    periods.trait_name,
    periods.trait_value,
    periods.source,
    periods.valid_from,
    periods.valid_to,
    periods.valid_to is null as is_current
from periods
inner join work.live_entities on periods.entity_id = live_entities.entity_id
where periods.trait_value is not null
