/*
creates: table scratch.link_decisions
asset: resolved_{type}_identifiers
about: >
  Applies the links of each guarded component one by one, strongest first, and refuses those that would join
  two different entities. The rules are in `nexus_assets/identity/guards.py`.
grain: link of a guarded component
then: apply_guards
*/
with requests as (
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
    anchors.strength as anchor_strength,
    anchors.is_email as anchor_is_email,
    anchors.max_held as anchor_max_held,
    requests.identifier_key,
    linked.identifier_type,
    linked.strength as identifier_strength,
    linked.is_email as identifier_is_email,
    linked.max_held as identifier_max_held,
    linked.is_role_mailbox
from requests
inner join scratch.guarded_identifiers as anchors on requests.anchor_key = anchors.identifier_key
inner join scratch.guarded_identifiers as linked on requests.identifier_key = linked.identifier_key
where anchors.component_key = linked.component_key
