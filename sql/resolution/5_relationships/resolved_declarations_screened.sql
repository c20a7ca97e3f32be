/*
creates: view work.screened_declarations
asset: resolved_relationship_declarations
about: >
  With an end for each exclusive relationship that a newer one with an erased entity had replaced. Erasing a task's
  assignee must not hand the task back to the one before.
grain: declaration row
only_if: has_erasures
otherwise: work.resolved_declarations
*/
with successions as (
    select a_identifier_key as identifier_key, relationship_type, occurred_at
    from work.dated_declarations
    where $has_exclusive_a and relationship_type in ($exclusive_a_types) and entity_b_role = '[erased]' and is_active

    union all

    select b_identifier_key, relationship_type, occurred_at
    from work.dated_declarations
    where $has_exclusive_b and relationship_type in ($exclusive_b_types) and entity_a_role = '[erased]' and is_active
),

by_owner as (
    select successions.*, identifier_entities.entity_key
    from successions
    inner join work.identifier_entities using (identifier_key)
)

select * exclude (is_active, occurred_at), is_active, occurred_at from work.resolved_declarations

union all

select earlier.* exclude (is_active, occurred_at), false as is_active, by_owner.occurred_at
from work.resolved_declarations as earlier
inner join by_owner
    on
        earlier.relationship_type = by_owner.relationship_type
        and case when earlier.relationship_type in ($exclusive_a_types) then earlier.a_key else earlier.b_key end
        = by_owner.entity_key
where
    earlier.is_active
    and earlier.next_snapshot_at is null
    and coalesce(earlier.occurred_at < by_owner.occurred_at, by_owner.occurred_at is not null)
