/*
creates: table scratch.previous_names
asset: resolved_{type}_identifiers
about: The names that each identifier had before this run.
grain: identifier and name
*/
select identifier_key, name
from previous.names
where in_scope(identifier_key, scope.regrouped)
