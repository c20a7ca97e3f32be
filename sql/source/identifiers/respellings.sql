/*
creates: table scratch.respellings
about: >
  The values in the files being read that the last run normalised to another identifier, because a rule or Nexus has
  changed since. Ids follow them to their new identifiers.
grain: former and present identifier
*/
with former as (
    select distinct identifier_key, spelling
    from previous.identifier_rows
    where spelling is not null and in_scope(input_key, scope.inputs)
)

select distinct former.identifier_key as former_key, spelling_keys.identifier_key
from former
inner join previous.identifiers on former.identifier_key = identifiers.identifier_key
inner join scratch.spelling_keys
    on
        identifiers.entity_type = spelling_keys.entity_type
        and identifiers.identifier_type = spelling_keys.identifier_type
        and former.spelling = spelling_keys.spelling
where former.identifier_key != spelling_keys.identifier_key
