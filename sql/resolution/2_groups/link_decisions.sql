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
    select string_agg(concat_ws(' ', position, rule, through, both_hold, names), ',') as guards from work.guards
),

requests as (
    select
        case when kind = 'merge' then 'merge' else 'link' end as action,
        anchor_key,
        identifier_key,
        bool_or(kind = 'spelling') as is_spelling,
        bool_and(kind = 'subdomain') as is_subdomain,
        min(first_seen_at) as first_seen_at,
        max(last_seen_at) as last_seen_at
    from scratch.proposed_links
    semi join scratch.guarded_identifiers using (identifier_key)
    group by all

    union all

    select action, a_key, b_key, false, false, null, null
    from work.override_links
    where action = 'separate'
)

select
    anchors.component_key,
    requests.action,
    case
        when lost_links.anchor_key is not null then 'lost'
        when requests.is_subdomain then 'subdomain'
        else linked.class
    end as through,
    row_number() over (
        partition by anchors.component_key
        order by
            requests.action = 'link',
            not requests.is_spelling,
            linked.rank,
            lost_links.anchor_key is not null,
            -- A device or a phone goes to its latest holder, and anything else to its first.
            case when linked.changes_hands then requests.last_seen_at end desc nulls last,
            anchors.rank,
            requests.first_seen_at nulls last,
            anchors.identifier_value,
            linked.identifier_value
    ) as position,
    requests.anchor_key,
    anchors.identifier_type as anchor_type,
    anchors.class as anchor_class,
    anchors.max_held as anchor_max_held,
    anchors.names as anchor_names,
    requests.identifier_key,
    linked.identifier_type,
    linked.class as identifier_class,
    linked.max_held as identifier_max_held,
    linked.names as identifier_names,
    all_guards.guards
from requests
cross join all_guards
inner join scratch.guarded_identifiers as anchors on requests.anchor_key = anchors.identifier_key
inner join scratch.guarded_identifiers as linked on requests.identifier_key = linked.identifier_key
left join scratch.lost_links
    on requests.anchor_key = lost_links.anchor_key and requests.identifier_key = lost_links.identifier_key
where anchors.component_key = linked.component_key
