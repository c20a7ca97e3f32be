/*
creates: table scratch.id_candidates
asset: resolved_{type}_identifiers
about: The entity that each former id now leads to. When several lead to one entity, `is_kept` marks the survivor.
grain: former id that leads to an entity
*/
with undone_merges as (
    select distinct survivors.entity_id
    from scratch.founders as survivors
    inner join scratch.founders as absorbed on survivors.entity_id = absorbed.successor_id
    where survivors.entity_key != absorbed.entity_key
),

first_choices as (
    select
        previous_parts.entity_id,
        previous_parts.entity_key,
        coalesce(founders.founder_key, previous_parts.identifier_key) as founder_key
    from scratch.previous_parts
    anti join scratch.refused_successors using (entity_id, entity_key)
    left join scratch.founders using (entity_id, entity_key)
    left join undone_merges on founders.entity_id = undone_merges.entity_id
    where previous_parts.entity_key is not null
    qualify row_number() over (
        partition by previous_parts.entity_id order by undone_merges.entity_id is null, previous_parts.position
    ) = 1
),

candidates as (
    select entity_id, entity_key, founder_key from first_choices
    union all
    select entity_id, entity_key, founder_key
    from scratch.founders
    anti join scratch.refused_successors using (entity_id, entity_key)
    where not was_live and in_scope(founder_key, scope.affected)
),

-- When the parts of a split join again, the original id survives and the id that the split created does not.
split_ids as (
    select distinct splits.entity_id
    from previous.id_changes as splits
    inner join scratch.previous_ids
        on splits.entity_id = previous_ids.entity_id and splits.run_id = previous_ids.born_run
    inner join candidates as parts on splits.entity_id = parts.entity_id
    inner join candidates as wholes on splits.previous_entity_id = wholes.entity_id
    where splits.action = 'split' and parts.entity_key = wholes.entity_key
)

select
    entity_id,
    candidates.entity_key,
    candidates.founder_key,
    previous_ids.born_run,
    count(*) over (partition by candidates.entity_key) > 1 as has_rivals,
    row_number() over (
        partition by candidates.entity_key
        order by
            previous_ids.was_live desc,
            previous_ids.retired_run desc,
            split_ids.entity_id is not null,
            previous_ids.first_seen_at asc nulls last,
            previous_ids.born_run asc,
            entity_id asc
    ) = 1 as is_kept
from candidates
inner join scratch.previous_ids using (entity_id)
left join split_ids using (entity_id)
