/*
creates: table scope.named
about: >
  The identifiers whose name traits may belong to a regrouped anchor. A shared identifier is in no anchor's component,
  so it is listed whatever has changed.
grain: identifier
columns:
  identifier_key: bigint
*/
select identifier_key from scope.regrouped
union
select identifier_key from previous.shared_identifiers
