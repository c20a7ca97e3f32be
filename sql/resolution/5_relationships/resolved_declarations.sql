/*
creates: view work.resolved_declarations
asset: resolved_relationship_declarations
about: Every declaration, with the entities at its ends, which may be one and the same.
grain: declaration row
*/
with anchored as (
    select
        declarations.*,
        coalesce(a_holders.anchor_key, a_records.anchor_key, a_events.anchor_key, declarations.a_identifier_key)
            as a_anchor_key,
        coalesce(b_holders.anchor_key, b_records.anchor_key, b_events.anchor_key, declarations.b_identifier_key)
            as b_anchor_key
    from work.dated_declarations as declarations
    left join work.record_anchors as a_records
        on declarations.a_identifier_key = a_records.identifier_key and declarations.a_record_key = a_records.record_key
    left join work.record_anchors as b_records
        on declarations.b_identifier_key = b_records.identifier_key and declarations.b_record_key = b_records.record_key
    left join work.event_anchors as a_events
        on
            declarations.a_identifier_key = a_events.identifier_key
            and case when declarations.a_record_key is null then declarations.event_id end = a_events.event_id
    left join work.event_anchors as b_events
        on
            declarations.b_identifier_key = b_events.identifier_key
            and case when declarations.b_record_key is null then declarations.event_id end = b_events.event_id
    left join work.event_holders as a_holders
        on
            coalesce(a_records.anchor_key, a_events.anchor_key, declarations.a_identifier_key)
            = a_holders.identifier_key
            and declarations.event_id = a_holders.event_id
    left join work.event_holders as b_holders
        on
            coalesce(b_records.anchor_key, b_events.anchor_key, declarations.b_identifier_key)
            = b_holders.identifier_key
            and declarations.event_id = b_holders.event_id
),

relevant as (
    select *
    from anchored
    where
        in_scope(a_anchor_key, scope.affected)
        or in_scope(b_anchor_key, scope.affected)
)

select
    end_a.entity_key as a_key,
    relevant.a_identifier_key,
    relevant.entity_a_role,
    end_b.entity_key as b_key,
    relevant.entity_b_role,
    relevant.relationship_type,
    relevant.relationship_direction,
    relevant.is_active,
    relevant.is_primary,
    relevant.event_id,
    relevant.source,
    relevant.occurred_at,
    least(a_deleted.deleted_at, b_deleted.deleted_at) as deleted_at,
    inputs.feed,
    inputs.precedence,
    inputs.snapshot_at,
    inputs.next_snapshot_at
from relevant
inner join work.identifier_entities as end_a on relevant.a_anchor_key = end_a.identifier_key
inner join work.identifier_entities as end_b on relevant.b_anchor_key = end_b.identifier_key
inner join work.inputs on relevant.input_key = inputs.input_key
left join work.deleted_records as a_deleted
    on
        relevant.a_identifier_key = a_deleted.identifier_key
        and relevant.a_record_key is not distinct from a_deleted.record_key
        and relevant.source = a_deleted.source
left join work.deleted_records as b_deleted
    on
        relevant.b_identifier_key = b_deleted.identifier_key
        and relevant.b_record_key is not distinct from b_deleted.record_key
        and relevant.source = b_deleted.source
