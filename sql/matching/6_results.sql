-- The rows of `scratch.rematches`: each node that was not kept, each that is gone, and the links that the rounds made.

create view results as
with totals as (
    select node, max(merged_in) as merged_in, sum(wrong_names) as wrong_names, sum(twins) as twins
    from tallies
    group by node
)

select
    nodes.identifier_key as a_key,
    nodes.entity_key,
    fingerprints.fingerprint,
    coalesce(first_nodes.identifier_key, nodes.identifier_key) as cluster_key,
    totals.merged_in,
    cast(totals.wrong_names as integer) as wrong_names,
    cast(totals.twins as integer) as twins,
    $judgement as judgement
from nodes
anti join kept_nodes using (node)
inner join fingerprints using (node)
left join totals using (node)
left join clusters using (node)
left join nodes as first_nodes on clusters.first_node = first_nodes.node

union all by name

select identifier_key as a_key
from remembered
anti join nodes using (identifier_key)

union all by name

select one.identifier_key as a_key, other.identifier_key as b_key, links.is_match, links.score, links.evidence
from links
inner join nodes as one on links.a = one.node
inner join nodes as other on links.b = other.node;
