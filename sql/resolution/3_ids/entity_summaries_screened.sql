/*
creates: table scratch.entity_summaries
asset: resolved_{type}_identifiers
about: An erased id may be the hash of a device that someone else now holds. It is never issued again.
grain: entity
only_if: has_erasures
otherwise: scratch.unscreened_entity_summaries
*/
with edition as (
    select count(*) as id_count from work.suppressions where kind = 'id'
)

select
    entity_summaries.* exclude (least_identifier, natural_id),
    concat(entity_summaries.least_identifier, chr(1), edition.id_count) as least_identifier,
    case
        when erased.hash is null then entity_summaries.natural_id
        else entity_summaries.prefix || md5(concat(entity_summaries.natural_id, chr(1), edition.id_count))
    end as natural_id
from scratch.unscreened_entity_summaries as entity_summaries
cross join edition
left join work.suppressions as erased on salted(entity_summaries.natural_id) = erased.hash and erased.kind = 'id'
