/*
creates: table scratch.link_decisions
asset: resolved_{type}_identifiers
about: >
  Puts the links of each guarded component in order, strongest first. `nexus_assets/identity/guards.py` then applies
  them one by one, and refuses those that would join two different entities.
grain: link of a guarded component
kind: guards
*/
with all_guards as (
    select string_agg(concat_ws(' ', position, rule, through, both_hold), ',') as guards from work.guards
),

requests as (
    select
        case when is_override then 'merge' else 'link' end as action,
        anchor_key,
        identifier_key,
        min(first_seen_at) as first_seen_at
    from scratch.proposed_links
    semi join scratch.guarded_identifiers using (identifier_key)
    group by all

    union all

    select action, a_key, b_key, null
    from work.override_links
    where action = 'separate'
)

select
    anchors.component_key,
    requests.action,
    row_number() over (
        partition by anchors.component_key
        order by
            requests.action = 'link',
            linked.rank,
            anchors.rank,
            requests.first_seen_at nulls last,
            anchors.identifier_value,
            linked.identifier_value
    ) as position,
    requests.anchor_key,
    anchors.identifier_type as anchor_type,
    anchors.class as anchor_class,
    anchors.max_held as anchor_max_held,
    requests.identifier_key,
    linked.identifier_type,
    linked.class as identifier_class,
    linked.max_held as identifier_max_held,
    all_guards.guards
from requests
cross join all_guards
inner join scratch.guarded_identifiers as anchors on requests.anchor_key = anchors.identifier_key
inner join scratch.guarded_identifiers as linked on requests.identifier_key = linked.identifier_key
where anchors.component_key = linked.component_key
