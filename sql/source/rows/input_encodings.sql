/*
creates: table work.input_encodings
asset: rejected_rows
about: The files that were not in UTF-8, for the build to name.
grain: file
replaces: in_scope(input_key, scope.inputs)
columns:
  input_key: integer
  encoding: varchar
*/
select input_key, encoding
from incoming.encodings
