-- The pairs that are worth comparing: those that share a rare term, or two terms that are rare together.
-- A term is a value or, where the table is small enough to afford it, a piece of one. Terms are hashes: if two collide,
-- a pair is compared for nothing, and no harm is done.

create table terms as
with pieces as (
    select
        entity_key,
        field,
        unnest(case compared_fields.kind
            when 'given_name' then [hash('name', text), hash('name', text[:3])]
            when 'family_name' then [hash('name', text), hash('name', text[:3])]
            when 'date' then [hash(field, text[:4]), hash(field, list_sort([text[6:7], text[9:]]))]
            when 'organization_name' then list_transform(string_split(text, ' ')[:10], lambda word: hash(field, word))
            when 'gender' then []
            else [hash(field, text[:4]), hash(field, right(text, 6))]
        end) as term
    from counted_values
    inner join compared_fields using (field)
    where $uses_pieces
),

counted_pieces as (
    select entity_key, field, term, count(*) over (partition by term) as holders
    from (select distinct * from pieces) as distinct_pieces
)

select entity_key, field, bucket as term, repeated_values.holders, compared_fields.is_selective
from counted_values
inner join repeated_values using (field, bucket)
inner join compared_fields using (field)

union all

select entity_key, field, term, cast(holders as integer), false
from counted_pieces
where holders > 1;

create table block_members as
with common_terms as (
    select entity_key, field, term, holders
    from terms
    where holders > if(is_selective, $neighbours, $max_block)
),

keyed as materialized (
    select entity_key, term as block_key
    from terms
    where holders <= if(is_selective, $neighbours, $max_block)

    union all

    -- The sum does not depend on which field holds which term, so swapped names meet too.
    select entity_key, (one.term >> 1) + (other.term >> 1)
    from common_terms as one
    inner join common_terms as other using (entity_key)
    where
        one.field < other.field
        and cast(one.holders as double) * other.holders / $entity_count <= greatest($max_block, 3)
),

shared_keys as (
    select block_key from keyed group by block_key having count(*) > 1
)

select distinct block_key, entity_key
from keyed
semi join shared_keys using (block_key);

-- From here on an entity goes by its `node`: its place in an order that depends on the data alone, to break ties.
create table nodes as
select
    entity_key,
    identifier_key,
    cast(row_number() over (order by label) as integer) as node,
    entity_key in (select entity_key from copies) as is_copy
from match_entities
where entity_key in (
    select entity_key from block_members
    union all
    select unnest([entity_key, original_key]) from copies
);

-- In a block, each member meets its next few neighbours. So the pairs grow with the block, and not with its square.
create table blocked_pairs as
with blocks as (
    select list_sort(list(nodes.node)) as members
    from block_members
    inner join nodes using (entity_key)
    group by block_members.block_key
),

positions as (
    select members, unnest(range(1, len(members))) as position from blocks
)

select members[position] as a, unnest(members[position + 1:position + $neighbours]) as b
from positions

union

-- A copy meets its original, which stands for it in the blocks, and the copy before it.
select earlier.node as a, later.node as b
from (select entity_key, unnest([original_key, previous_key]) as earlier_key from copies) as copies
inner join nodes as earlier on copies.earlier_key = earlier.entity_key
inner join nodes as later on copies.entity_key = later.entity_key;
