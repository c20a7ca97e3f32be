-- The tables that the rounds work on, as they stand before the first.

create or replace table pairs as
select a, b from blocked_pairs;

-- The values of each node, which the rounds pool as nodes merge. `own_holders` counts the holders that are in the node.
create or replace table profiles as
select
    nodes.node,
    field,
    field_values.text,
    coalesce(repeated_values.holders, 1) as holders,
    if(nodes.is_copy, 0, 1) as own_holders,
    false as is_short_form
from field_values
inner join nodes using (entity_key)
left join repeated_values using (field, bucket);

create or replace table node_quotas as
select nodes.node, match_quotas.quota, match_quotas.held, match_quotas.max_held
from match_quotas
inner join nodes using (entity_key);

-- Each pair of values that has been compared.
create or replace table comparisons (kind field_kind, a_text varchar, b_text varchar, level varchar, holders integer);

-- Each match or candidate.
create or replace table links (a integer, b integer, is_match boolean, score double, evidence varchar);

-- What the rounds find out about the data as a whole, noted against the node that showed it.
create or replace table tallies (node integer, merged_in integer, wrong_names integer, twins integer);
