-- Merged entities bring all of their values to the next round. `moves` has each merged node and the node it became.

insert into tallies by name
select node, $round as merged_in from moves where node != merged_node
union all by name
select a as node, 1 as wrong_names
from scores
semi join reported using (a, b)
where proves_wrong_name and not $is_judged;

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
with pooled as (
    select
        moves.merged_node as node,
        field,
        text,
        max(holders) as holders,
        cast(sum(own_holders) as integer) as own_holders
    from profiles
    inner join moves using (node)
    where moves.merged_node in (select node from open_nodes)
    group by all
)

select node, field, text, holders, own_holders, false as is_short_form
from pooled
-- After a swap, a word is both a given and a family name. To count once, it stays where most records had it.
qualify
    field not in ('first_name', 'last_name')
    or row_number() over (
        partition by node, text, field in ('first_name', 'last_name')
        order by own_holders desc, holders desc, field desc
    ) = 1

union all

select *
from profiles
semi join open_nodes using (node)
anti join moves using (node);

create or replace table node_quotas as
select coalesce(moves.merged_node, node) as node, quota, sum(held) as held, max_held
from node_quotas
left join moves using (node)
where coalesce(moves.merged_node, node) in (select node from open_nodes)
group by all;
