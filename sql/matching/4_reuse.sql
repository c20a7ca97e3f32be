-- The nodes whose last result still stands, so that the rounds can pass them by.
--
-- A cluster is the nodes that are tied together by pairs that weigh enough to outlast the first round. Nodes merge only
-- within a cluster. So its result stands unless one of its nodes has changed, or is paired with one that has.

-- All that a node's scores depend on, apart from changes to its own rows, which `match_memory` has already noted.
create table fingerprints as
with named_words as (
    select profiles.node, unnest(string_split(profiles.text, ' ')) as word
    from profiles
    inner join compared_fields using (field)
    where compared_fields.kind = 'organization_name'
),

facts as (
    select node, hash(field, text, holders, own_holders) as fact from profiles

    union all

    select named_words.node, hash(word, name_words.holders, name_words.rarity)
    from named_words
    inner join name_words using (word)

    union all

    select ends.node, hash(nodes.entity_key)
    from (select unnest([a, b]) as node, unnest([b, a]) as partner from pairs) as ends
    inner join nodes on ends.partner = nodes.node
),

sizes as (
    select sum(hash(hash(compared_fields))) as fact from compared_fields
)

select node, cast(hash(sum(hash(facts.fact)) + any_value(sizes.fact)) >> 1 as bigint) as fingerprint
from facts
cross join sizes
group by node;

create view remembered as
select * from match_memory where entity_type = $entity_type;

create table kept_nodes as
with unchanged as (
    select node, remembered.*
    from nodes
    inner join fingerprints using (node)
    inner join remembered using (identifier_key, fingerprint)
),

undisturbed as materialized (
    select *
    from unchanged
    where node not in (
        select unnest([a, b])
        from pairs
        where a not in (select node from unchanged) or b not in (select node from unchanged)
    )
),

disturbed_clusters as (
    select cluster_key from remembered anti join undisturbed using (identifier_key)
)

select node, identifier_key, merged_in, wrong_names, twins, judgement
from undisturbed
anti join disturbed_clusters using (cluster_key);

-- Between a kept node and any other, a pair is just as it was when the last first round dropped it.
delete from pairs
where a in (select node from kept_nodes) or b in (select node from kept_nodes);
