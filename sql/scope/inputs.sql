/*
creates: table scope.inputs
about: The inputs that this run reads or removes.
grain: input
columns:
  input_key: integer
*/
select input_key
from incoming.inputs
