/*
creates: table scratch.former_type_names
about: A type's stored identifiers have taken its new name, so no source may go on giving the former one.
grain: identifier type of an entity type
kind: assertion
only_if: has_renamed_types
message: >-
  a source still gives this identifier type, but nexus.yaml lists it under renamed_from. Use the new name in the
  source's mapping, or rename it with the source's identifier_types.
*/
select renamed_types.former_type
from scratch.identifier_types
inner join work.renamed_types
    on
        identifier_types.entity_type = renamed_types.entity_type
        and identifier_types.identifier_type = renamed_types.former_type
