-- Merged entities bring all of their values to the next round. `moves` has each merged node and the node it became.

create or replace table pairs as
select distinct
    least(coalesce(one.merged_node, scores.a), coalesce(other.merged_node, scores.b)) as a,
    greatest(coalesce(one.merged_node, scores.a), coalesce(other.merged_node, scores.b)) as b
from scores
left join moves as one on scores.a = one.node
left join moves as other on scores.b = other.node
where coalesce(one.merged_node, scores.a) != coalesce(other.merged_node, scores.b);

create or replace table open_nodes as
select distinct unnest([a, b]) as node from pairs;

create or replace table profiles as
with regrouped as (
    select
        coalesce(moves.merged_node, node) as node,
        field,
        text,
        max(holders) as holders,
        count(*) as mentions,
        count(*) filter (where is_counted) as counts
    from profiles
    left join moves using (node)
    where moves.merged_node is not null or node in (select node from open_nodes)
    group by all
),

-- Duplicates make a value look common. Each merge shows it to be a little rarer.
recounted as (
    select field, text, sum(counts - 1) as duplicates from regrouped where counts > 1 group by all
)

select
    node,
    field,
    text,
    cast(holders - coalesce(recounted.duplicates, 0) as integer) as holders,
    counts > 0 as is_counted,
    false as is_short_form
from regrouped
semi join open_nodes using (node)
left join recounted using (field, text)
-- After a swap, a word is both a given and a family name. To count once, it stays where most records had it.
qualify
    field not in ('first_name', 'last_name')
    or row_number() over (
        partition by node, text, field in ('first_name', 'last_name')
        order by regrouped.mentions desc, regrouped.holders desc, field desc
    ) = 1;

create or replace table node_quotas as
select coalesce(moves.merged_node, node) as node, quota, sum(held) as held, max_held
from node_quotas
left join moves using (node)
where coalesce(moves.merged_node, node) in (select node from open_nodes)
group by all;
