/*
creates: table work.kept_shared
about: The identifiers that were shared when one of their crowd was erased.
grain: identifier
replaces: identifier_key in (select identifier_key from ephemeral.met_identifiers)
only_if: has_erasures
columns:
  identifier_key: bigint
*/
select identifier_key
from scratch.listed_identifiers
where was_shared
