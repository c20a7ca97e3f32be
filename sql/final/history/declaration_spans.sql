/*
creates: view work.declaration_spans
asset: relationship_history
about: Every declaration and the period in which it applies, grouped in streams as in `trait_spans`.
grain: declaration row
*/
select
    end_a.entity_id as entity_a_id,
    end_b.entity_id as entity_b_id,
    declarations.relationship_type,
    declarations.entity_a_role,
    declarations.entity_b_role,
    declarations.relationship_direction,
    declarations.is_active,
    declarations.source,
    declarations.precedence,
    coalesce(declarations.occurred_at, timestamp '0001-01-01') as occurred_at,
    case when declarations.snapshot_at is null then '' else declarations.feed end as stream,
    case
        when snapshots.previous_snapshot_at is null then coalesce(declarations.occurred_at, timestamp '0001-01-01')
        when declarations.occurred_at > snapshots.previous_snapshot_at then declarations.occurred_at
        else declarations.snapshot_at
    end as starts_at,
    declarations.next_snapshot_at as ends_at
from work.oriented_declarations as declarations
inner join work.live_entities as end_a on declarations.a_key = end_a.entity_key
inner join work.live_entities as end_b on declarations.b_key = end_b.entity_key
left join work.snapshots on declarations.feed = snapshots.feed and declarations.snapshot_at = snapshots.snapshot_at
where declarations.a_key != declarations.b_key
