/*
creates: table work.guards
asset: resolved_{type}_identifiers
about: >
  The rules that stop a link from joining two different entities. A guard refuses a link whose weaker end is of the
  class `through`, when both sides already hold an identifier of one type whose class is `both_hold`. The macro
  `identifier_class` gives the classes. If several guards apply, the one with the lowest `position` is reported.
grain: guard
columns:
  position: integer
  rule: varchar
  through: varchar
  both_hold: varchar
*/
select position, rule, through, both_hold
from (
    values
    (1, 'key_conflict', 'any', 'key'),
    (2, 'weak_link', 'weak', 'id'),
    -- Someone may have two emails and one phone, but two emails behind `info@` are two people.
    (2, 'weak_link', 'role_mailbox', 'id'),
    (2, 'weak_link', 'role_mailbox', 'email')
) as guards (position, rule, through, both_hold)
