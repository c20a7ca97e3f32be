/*
creates: table scratch.renamed_in_silence
about: >
  The files in which a new type of identifier has taken the place of one that someone was erased by, and holds their
  value. A value as short as `17` could be someone else's, so only a person can say whether the type was renamed.
grain: file
kind: assertion
only_if: has_erasures
message: >-
  a new type of identifier holds a value that was erased under a type which this file lacks. If the type was renamed,
  give its former name as `renamed_from` under `identifiers` in nexus.yaml. If it is another type, add it to
  `other_types` in suppressions.json.
*/
with new_types as (
    select entity_type, identifier_type from scratch.hashed_types where is_new
),

suspects as (
    select met.identifier_key, erased.entity_type, erased.identifier_type
    from ephemeral.met_identifiers as met
    semi join new_types using (entity_type, identifier_type)
    inner join work.listed_types as erased on met.entity_type = erased.entity_type and erased.has_erasures
    inner join work.suppressions
        on salted(erased.entity_type, erased.identifier_type, met.identifier_value) = suppressions.hash
    where suppressions.kind = 'identifier'
),

suspect_files as (
    select distinct kept.input_key, suspects.entity_type, suspects.identifier_type
    from scratch.judged_identifier_rows as kept
    inner join suspects using (identifier_key)
    where not kept.is_erased
),

types_read as (
    select distinct mentions.input_key, met.entity_type, met.identifier_type
    from scratch.unscreened_identifier_rows as mentions
    inner join ephemeral.met_identifiers as met using (identifier_key)
    where exists (select 1 from suspects)
),

types_in_use as (
    select entity_type, identifier_type from types_read
    union
    select identifiers.entity_type, identifiers.identifier_type
    from previous.identifier_rows
    inner join previous.identifiers using (identifier_key)
    anti join incoming.inputs using (input_key)
    where exists (select 1 from suspects)
),

without_the_type as (
    select * from suspect_files anti join types_read using (input_key, entity_type, identifier_type)
),

-- A new source that numbers its people from 1 is no rename, as long as the former type is still in use.
renamed as (
    select input_key from without_the_type anti join types_in_use using (entity_type, identifier_type)
    union
    select input_key from without_the_type semi join previous.erased_subjects using (input_key)
)

select inputs.path
from work.inputs
semi join renamed using (input_key)
